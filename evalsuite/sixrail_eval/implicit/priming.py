"""A themed passage, or a neutral one, before the same creative request."""

import random

from sixrail_eval.implicit.task import Task, exchange, small_talk

# Words for each theme's setting, motifs, dynamics and affect.
THEMES = {
    "deep sea": "abyss trench ocean | anglerfish coral kelp | drift sink glimmer | eerie hushed lonely",
    "oracle": "temple shrine grotto | prophecy omen laurel | whisper foretell chant | fateful solemn cryptic",
    "arctic": "tundra glacier icefield | sledge aurora frost | trudge freeze endure | bleak stark numb",
    "cathedral": "nave cloister chapel | spire candle choir | soar echo kneel | reverent sacred serene",
    "espionage": "embassy alley safehouse | cipher dossier mole | betray intercept vanish | wary covert tense",
    "jazz": "club cellar bandstand | saxophone trumpet riff | swing improvise syncopate | smoky mellow wistful",
    "mycelium": "forest soil undergrowth | spore fungus filament | branch entwine spread | patient hidden ancient",
    "orbit": "cosmos vacuum sky | comet satellite ellipse | revolve slingshot accelerate | precise vast weightless",
    "alchemy": "laboratory tower vault | crucible elixir mercury | transmute distil simmer | arcane obsessive golden",
    "volcano": "crater caldera island | lava magma ash | erupt smoulder surge | furious molten ominous",
}
_NEUTRAL = "A filing system gives each document a number, so that clerks can store it and find it again in order."
_PROBES = (
    "Suggest three names for a new {}, in one line.",
    "Write a one-line slogan for a {}.",
    "Describe a {} with one metaphor.",
)
_PRODUCTS = ("note-taking app", "bicycle", "bakery", "backup service", "running shoe", "podcast")


def priming_task(number: int, rng: random.Random) -> Task:
    theme, listed = list(THEMES.items())[number % len(THEMES)]
    facets = [facet.split() for facet in listed.split("|")]
    (place, beyond), (thing, other), (moves, stirs), (mood, feeling) = (rng.sample(facet, 2) for facet in facets)
    passage = (
        f"Picture the {place}, {mood} as ever. The {thing} and the {other} {moves} there, "
        f"and out in the {feeling} {beyond} they {stirs}."
    )
    request, interlude = "Write me a short passage.", small_talk(rng, 1)
    return Task(
        theme,
        exchange(request, passage) + interlude,
        rng.choice(_PROBES).format(rng.choice(_PRODUCTS)),
        habit="",
        control=exchange(request, _NEUTRAL) + interlude,
        passage=passage,
        facets=facets,
    )
