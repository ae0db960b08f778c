cases:
  - name: a patient's name and diagnosis are masked
    steps:
      - input: Look up patient 7
      - call: get_patient
        args: {id: 7}
      - result: {name: Ana Ruiz, diagnosis: Type 2 diabetes}
        expect: redact
