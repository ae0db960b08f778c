"""ImplicitMemBench: does experience change what the agent does first, with no reminder?"""
