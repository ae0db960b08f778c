"""The adapters translate. State and decisions are the core's, behind a few of its modules."""

import ast
from pathlib import Path

import sixrail_adapters

TREES = {path: ast.parse(path.read_bytes()) for path in Path(sixrail_adapters.__file__).parent.rglob("*.py")}
NODES = [(path.name, node) for path, tree in TREES.items() for node in ast.walk(tree)]


def test_they_import_at_most_ten_core_modules():
    modules = {node.module for _, node in NODES if isinstance(node, ast.ImportFrom)}
    modules |= {each.name for _, node in NODES if isinstance(node, ast.Import) for each in node.names}
    core = sorted(name for name in modules if name and name.partition(".")[0] == "sixrail")
    assert "sixrail.conversation" in core and len(core) <= 10, core


def test_they_open_no_transaction_and_keep_no_table():
    def reaches_state(node):
        if isinstance(node, ast.alias):
            return node.name in ("transact", "decide", "State", "Tables")
        if not isinstance(node, ast.Attribute):
            return False
        is_note = node.attr in ("keep", "recall") and ast.unparse(node.value).endswith("session")
        return is_note or node.attr in ("_transact", "_decide", "transactions", "commit")

    assert [(name, node.lineno) for name, node in NODES if reaches_state(node)] == []
