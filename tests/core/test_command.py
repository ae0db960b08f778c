from click.testing import CliRunner

from sixrail.commands.main import main


def test_a_mistyped_command_is_given_its_likely_name():
    result = CliRunner().invoke(main, ["polcy"])
    assert result.exit_code == 2 and "Did you mean 'policy'?" in result.output
