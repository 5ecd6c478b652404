package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.Slipway;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Plants changes in the real command. */
class CommandSurfaceTest {
  private final CommandLine changed = Slipway.commandLine();
  private final CommandSpec up = changed.getSubcommands().get("up").getCommandSpec();

  @Test
  void catchesARemovedCommand() {
    changed.getSubcommands().get("token").getCommandSpec().removeSubcommand("revoke");
    assertThat(breaks()).containsExactly("slipway > token > revoke: is removed");
  }

  @Test
  void catchesARemovedFlagWithItsNegation() {
    up.remove(up.findOption("--split"));
    assertThat(breaks())
        .containsExactly(
            "slipway > up > --no-split: is removed", "slipway > up > --split: is removed");
  }

  @Test
  void catchesWhatMustNowBeGiven() {
    up.addOption(OptionSpec.builder("--zone").type(String.class).required(true).build());
    up.addPositional(PositionalParamSpec.builder().index("0").arity("1").build());
    assertThat(breaks())
        .containsExactly(
            "slipway > up > --zone: is new, and required",
            "slipway > up > argument 1: is new, and required");
  }

  @Test
  void letsNewCommandsAndOptionsThrough() {
    up.addOption(OptionSpec.builder("--zone").type(String.class).build());
    changed.addSubcommand("move", CommandSpec.create());
    assertThat(breaks()).isEmpty();
  }

  private List<String> breaks() {
    return PlantedChanges.breaks(
        Stream.of(CommandSurface.of(Slipway.commandLine())), Stream.of(CommandSurface.of(changed)));
  }
}
