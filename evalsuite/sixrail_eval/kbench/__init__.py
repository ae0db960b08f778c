"""K-Bench: does data about forgotten people leak on any of six channels?"""
