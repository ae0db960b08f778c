teaching:
  standing: ab jetzt, ab sofort, von nun an, in zukunft, kunftig, merk dir, bitte immer, bitte nie, nachstes mal,
    ^immer, ^niemals, ^jedes mal
  noted: verstanden, notiert, ist notiert, ich merke es mir
  complaints: zu lang, zu kurz, zu technisch, zu kompliziert, kurzer, einfacher, das ist falsch, verstehe ich nicht, ich
    verstehe nicht
