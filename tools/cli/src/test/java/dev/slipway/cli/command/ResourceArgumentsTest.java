package dev.slipway.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.Slipway;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.KindAliases;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

@Timeout(30)
class ResourceArgumentsTest {
  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void everyCommandThatTakesKindAndNameTakesThemWithASlash() {
    List<String> commands =
        Slipway.commandLine().getSubcommands().values().stream()
            .filter(
                command ->
                    command.getCommandSpec().positionalParameters().stream()
                        .anyMatch(word -> word.paramLabel().matches(".*KIND.*NAME.*")))
            .map(CommandLine::getCommandName)
            .collect(Collectors.toCollection(ArrayList::new));
    commands.add("restore");
    assertThat(commands).contains("describe", "scale", "audit", "resume", "diff", "abort");

    for (String command : commands) {
      String kind = command.equals("history") ? "Application" : "MachinePool";
      String brief = command.equals("history") ? "app" : "mp";
      String rest = command.equals("scale") ? " 5" : "";
      List<String> apart = requestsOf(command, kind + " web.1" + rest);

      assertThat(apart).as(command).isNotEmpty().allMatch(line -> line.contains("web.1"));
      assertThat(requestsOf(command, brief + "/web.1" + rest)).as(command).isEqualTo(apart);
      assertThat(requestsOf(command, kind + ".slipway.dev/web.1" + rest))
          .as(command)
          .isEqualTo(apart);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "describe, app, name the Application",
    "describe, app/a b, only one resource",
    "describe, app/, must",
    "describe, app/a/b, must",
    "describe, aplication/a, did you mean",
    "scale, mp/general, SIZE",
    "scale, mp general, SIZE",
    "scale, mp 5, name the MachinePool",
    "audit, app/a b, only one resource"
  })
  void wrongWordsAreNamedAndNothingIsSent(String command, String words, String said) {
    ScriptedGateway.Ran ran = run(command, words);

    assertThat(ran.err()).contains(said);
    assertThat(ran.exitCode()).isEqualTo(2);
    assertThat(gateway.requests).isEmpty();
  }

  @Test
  void noTwoKindsShareAShortName() {
    for (Kind<?, ?> kind : Kinds.ALL) {
      KindAliases.shortNames(kind)
          .forEach(name -> assertThat(KindAliases.find(name)).contains(kind));
    }
  }

  private List<String> requestsOf(String command, String words) {
    gateway.requests.clear();
    run(command, words);
    return gateway.requests.stream().map(ScriptedGateway.Request::line).toList();
  }

  private ScriptedGateway.Ran run(String command, String words) {
    BaseCommand found = Slipway.commandLine().getSubcommands().get(command).getCommand();
    return gateway.run(() -> found, words.split(" ", -1));
  }
}
