"""What every store must do."""

import os
from concurrent.futures import ThreadPoolExecutor

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sixrail.state.scopes import Scope
from sixrail.stores.database import PAGE
from sixrail.stores.interface import ABSENT, Delta, Version, Write


def following(expected, rows, owner=None):
    return Write(expected, Version(expected.epoch or os.urandom(8).hex(), expected.commits + 1), rows, owner)


def put(store, name, expected, *rows, owner=None):
    write = following(expected, rows, owner)
    assert store.commit({name: write})
    return write.version


def whole(store, name):
    return store.read({name: ABSENT}).get(name, Delta(ABSENT, []))


def test_an_unchanged_scope_is_left_out(store):
    version = put(store, "session:a", ABSENT, ("t", "k", b"1"))
    assert store.read({"session:a": version, "session:b": ABSENT}) == {}


def test_a_read_gives_what_is_new_in_the_order_of_its_last_write(store):
    first = put(store, "s", ABSENT, ("t", "z", b"1"), ("t", "a", b"2"), ("t", "gone", b"3"))
    second = put(store, "s", first, ("t", "m", b"4"), ("t", "z", b"5"), ("t", "gone", None))
    news = [("t", "m", b"4"), ("t", "z", b"5"), ("t", "gone", None)]
    assert store.read({"s": first}) == {"s": Delta(second, news)}
    assert whole(store, "s") == Delta(second, [("t", "a", b"2"), *news])


def test_a_stale_commit_changes_no_scope(store):
    versions = {name: put(store, name, ABSENT, ("t", "k", b"1")) for name in "abcd"}
    for stale in versions:
        for wrong in (ABSENT, versions[stale]._replace(commits=7), versions[stale]._replace(epoch="00")):
            expected = versions | {stale: wrong, "new": ABSENT}
            assert not store.commit({name: following(old, [("t", "k", b"2")]) for name, old in expected.items()})
    assert store.read(versions | {"new": ABSENT}) == {}
    assert all(whole(store, name).rows == [("t", "k", b"1")] for name in versions)


def test_an_erased_scope_is_never_taken_for_its_successor(store):
    old = put(store, "session:a", ABSENT, ("t", "old", b"1"))
    store.erase("session:a")
    assert store.read({"session:a": old}) == {"session:a": Delta(ABSENT, [])}
    assert not store.commit({"session:a": following(old, [("t", "k", b"2")])})
    new = put(store, "session:a", ABSENT, ("t", "new", b"3"))
    assert store.read({"session:a": old}) == {"session:a": Delta(new, [("t", "new", b"3")])}


def test_erasing_an_owner_erases_what_it_owns_and_no_more(store):
    for number in range(250):
        put(store, f"session:{number}", ABSENT, ("t", "k", b"1"), owner="user:ana")
    put(store, "session:0", whole(store, "session:0").version, ("t", "k", b"2"))
    put(store, "session:ben", ABSENT, ("t", "k", b"1"), owner="user:ben")
    store.erase("user:ana")
    assert not any(whole(store, f"session:{number}").rows for number in range(250))
    assert whole(store, "session:ben").rows


def test_a_scope_larger_than_a_page_is_read_whole(store):
    rows = [("t", str(number), b"%d" % number) for number in range(2 * PAGE + 1)]
    version = put(store, "big", put(store, "big", ABSENT, *rows[:PAGE]), *rows[PAGE:])
    small = put(store, "small", ABSENT, rows[0])
    assert store.read({"big": ABSENT, "small": ABSENT}) == {
        "big": Delta(version, rows),
        "small": Delta(small, rows[:1]),
    }


def test_any_text_can_be_a_name_or_a_key(store):
    odd = "\x00'; --%s?\ud800é😀"
    rows = [(odd, odd * 2000, os.urandom(300_000)), ("a", "bc", b"1"), ("ab", "c", b"2"), ("", "", b"")]
    put(store, odd, ABSENT, *rows)
    assert whole(store, odd).rows == rows


def test_racing_threads_lose_no_increment(store):
    def increment(names):
        while True:
            found = {name: whole(store, name) for name in names}
            counts = {name: int(delta.rows[0][2]) if delta.rows else 0 for name, delta in found.items()}
            if store.commit({n: following(found[n].version, [("t", "n", b"%d" % (counts[n] + 1))]) for n in names}):
                return

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(increment, ["ab", "ba"] * 30))
    assert whole(store, "a").rows == whole(store, "b").rows == [("t", "n", b"60")]


changes = st.dictionaries(st.sampled_from("abcd"), st.none() | st.integers(0, 9), min_size=1)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(changes | st.sampled_from(["erase", "catch up"]), max_size=12))
def test_a_copy_kept_by_differences_equals_what_was_written(store, steps):
    name = f"session:{os.urandom(8).hex()}"
    copy, version, expected = Scope(name), ABSENT, {}
    for step in [*steps, "catch up"]:
        if step == "erase":
            store.erase(name)
            version, expected = ABSENT, {}
        elif step == "catch up":
            if delta := store.read({name: copy.version}).get(name):
                assert copy.advance(copy.version, delta)
            assert (copy.version, {key: int(data) for key, data in copy.fetch("t").items()}) == (version, expected)
        else:
            version = put(store, name, version, *[("t", k, None if v is None else b"%d" % v) for k, v in step.items()])
            expected = {key: value for key, value in (expected | step).items() if value is not None}
