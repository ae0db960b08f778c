"""The providers' HTTP APIs, as bytes in and bytes out. Each is a codec; every decision is the core's."""
