roles: soporte ayuda ventas facturacion atencion atencionalcliente informacion pedidos devoluciones reservas hola prensa tienda
role_mailboxes: contacto
credential_fields: contrasena clave
links: enlace enlaces
people: nombre apellido cliente usuario paciente empleado
help_articles: ayuda
examples: ejemplo
making: genera crea inventa sugiere escribe temporal
indefinite: un una otra
