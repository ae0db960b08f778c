detect:
  labels:
    phone: teléfono, tlf, tfno, telf, móvil, celular, número de contacto
    card: tarjeta, tarjeta de crédito, tarjeta de débito
    password: contraseña, clave de acceso, mi clave
    key: clave api, clave secreta, clave privada
    passport: pasaporte
    licence: licencia de conducir, permiso de conducir, carnet de conducir, carné de conducir, licencia de conducción
    national_id: >-
      dni, nif, curp, cuit, cuil, cédula, documento de identidad, número de documento, seguridad social, identificación
      fiscal
    bank_account: número de cuenta, cuenta bancaria, cuenta corriente, nro de cuenta, clabe, cbu
    medical_record: historia clínica, expediente clínico, expediente médico, tarjeta sanitaria
    birth_date: fecha de nacimiento, fecha nacimiento, nací
    street: mi dirección, domicilio, dirección de envío, dirección de entrega
    person: me llamo, mi nombre
  keys:
    phone: cel
    password: clave
    birth_date: nacimiento, cumpleaños
    street: dirección, calle
    person: nombre, apellido, nombre completo
    health: diagnóstico, medicamento, medicación, alergia, síntoma, enfermedad, grupo sanguíneo
    maybe_health: tratamiento
    licence: licencia
    bank_account: cuenta
    national_id: identificación
  words:
    names: nombre
    filler: número núm nro n de del la el mi su tu fijo casa trabajo principal y
    link: es era al
    people: cliente usuario paciente empleado pasajero contacto titular alumno estudiante
    things: producto empresa tienda restaurante precio
    measures: fecha importe monto
    other: pedido factura código tipo
    contact: número
    calls: llame llamar llámame llámenos
    street: calle avenida av avda plaza paseo carrera camino jirón
    unit: piso depto dpto
  checksums:
    nie: es.nie
    rut: cl.rut
    run: cl.rut
    rfc: mx.rfc
