package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.UserShell;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class HelpTest {
  private static final Pattern EXAMPLE = Pattern.compile("\\bslipway ([^|>)\\n]+)");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");

  @Test
  void everyHelpTextHasExamplesThatParseAndOneIsOfItsOwnCommand() {
    for (CommandLine command : withDescendants(Slipway.commandLine()).toList()) {
      String name = command.getCommandSpec().qualifiedName();
      String help = command.getUsageMessage(CommandLine.Help.Ansi.OFF);
      assertThat(help).as(name).contains("\nExample");
      String examples = help.substring(help.indexOf("\nExample"));
      assertThat(examples).as(name).contains(name);
      assertThat(examples.lines().skip(2))
          .as("the examples of %s, each on one line", name)
          .allMatch(line -> line.startsWith("  "));
      EXAMPLE
          .matcher(examples)
          .results()
          .forEach(
              example ->
                  Slipway.commandLine()
                      .parseArgs(
                          WORD.matcher(example.group(1))
                              .results()
                              .map(word -> requireNonNullElse(word.group(1), word.group(2)))
                              .toArray(String[]::new)));
    }
  }

  @Test
  void bashCompletesCommandsOptionsAndKinds(@TempDir Path folder) throws Exception {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Output out = new Output(printed);
    CommandLine root = Slipway.commandLine();
    root.getSubcommands()
        .get("completion")
        .<BaseCommand>getCommand()
        .in(
            new UserShell(
                Map.of(), folder, InputStream.nullInputStream(), out, out, Optional::empty));
    root.execute("completion");
    // Stands in for the command, whose own answers FindingTest checks.
    out.line("slipway() { [ \"$3\" = 'slipway sync app/w' ] && echo app/web; }");
    Path script = Files.write(folder.resolve("completion"), printed.toByteArray());

    assertThat(completed(script, "slipway sync app/w")).containsExactly("app/web");
    assertThat(completed(script, "slipway expl")).containsExactly("explain");
    assertThat(completed(script, "slipway apply --dry")).containsExactly("--dry-run");
    assertThat(completed(script, "slipway get machinep")).containsExactly("machinepools");
    assertThat(completed(script, "slipway describe addons")).containsExactly("addonsets");
  }

  private static List<String> completed(Path script, String typed) throws Exception {
    String ask =
        "source \"$1\"; COMP_LINE=$2; COMP_POINT=${#2}; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_slipway_arguments; printf '%s\\n' \"${COMPREPLY[@]}\"";
    Process bash =
        new ProcessBuilder("bash", "-c", ask, "bash", script.toString(), typed)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    return new String(bash.getInputStream().readAllBytes(), UTF_8).lines().toList();
  }

  private static Stream<CommandLine> withDescendants(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(HelpTest::withDescendants));
  }
}
