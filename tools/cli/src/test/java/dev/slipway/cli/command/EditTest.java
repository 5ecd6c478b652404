package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.LAB;
import static dev.slipway.cli.command.ScriptedGateway.accepted;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.apply.EditCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.FieldChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class EditTest {
  private static final String APPLY = "POST /apply?namespace=default";
  private static final String DIFF = "POST /diff?namespace=default&timeout=10s";

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();
  @TempDir Path work;
  @TempDir Path temporary;

  @BeforeEach
  void aStoredResource() {
    gateway.environment.put("TMPDIR", temporary.toString());
    gateway.environment.put("EDITOR", "false");
    gateway.on("GET " + LAB, json(200, lab("1", "value")));
    FieldChange change = new FieldChange("spec.key", Json.tree("value"), Json.tree("other"));
    gateway.on(
        DIFF,
        json(
            200,
            new Diff(
                List.of(
                    new Diff.Item(
                        "ExternalCluster",
                        "default",
                        "lab",
                        Accepted.Effect.UPDATED,
                        List.of(change),
                        List.of(),
                        null)))));
    gateway.on(APPLY, accepted(Accepted.Effect.UPDATED, 2, null));
  }

  @Test
  void printsTheDiffAndThenAppliesWithTheVersionThatWasChecked() throws IOException {
    // An action has raised the version meanwhile, which is no conflict.
    gateway.on("GET " + LAB, json(200, lab("1", "value")), json(200, lab("2", "value")));

    Ran ran = edit("s/value/other/");

    assertThat(ran.out())
        .containsSubsequence("\"value\" -> \"other\"", "ExternalCluster lab updated");
    assertThat(applied())
        .singleElement()
        .asString()
        .contains("\"other\"", "\"resourceVersion\":\"2\"");
    assertThat(temporary).isEmptyDirectory();
    assertThat(opened(1)).doesNotContain("status");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "d"})
  void anUnchangedOrEmptyFileAppliesNothing(String change) throws IOException {
    assertThat(edit(change)).isEqualTo(new Ran(0, "", "Nothing was changed.\n"));
    assertThat(applied()).isEmpty();
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void aFaultOpensTheFileAgainAndNamesItsLineThere() throws IOException {
    assertThat(edit("s/key:/kee:/", "s/kee:/key:/; s/value/other/").exitCode()).isZero();

    List<String> lines = opened(2).lines().toList();
    String fault =
        lines.stream().filter(line -> line.contains("kee: unknown")).findFirst().orElseThrow();
    int number = Integer.parseInt(fault.replaceAll("#\\| line (\\d+):.*", "$1"));
    assertThat(lines.get(number - 1)).contains("kee: value");
    assertThat(applied()).hasSize(1);
  }

  @Test
  void givingUpKeepsTheTextWhereOnlyItsOwnerReadsIt() throws IOException {
    Violation refused =
        new Violation(0, "ExternalCluster lab", "spec", "/spec", 1, "needs an admin");
    gateway.on(DIFF, json(422, Problem.invalid(List.of(refused))));

    Ran ran = edit("s/value/other/", "");

    assertThat(ran.err()).contains("needs an admin", "nothing was applied");
    assertThat(Files.getPosixFilePermissions(assertKept(ran)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void anotherNameIsNeverCreated() throws IOException {
    Ran ran = edit("0,/name: lab/s//name: other/", "");

    assertThat(ran.err()).contains("cannot change");
    assertKept(ran);
  }

  @Test
  void someoneElsesChangeIsNotOverwritten() throws IOException {
    gateway.on("GET " + LAB, json(200, lab("1", "value")), json(200, lab("2", "theirs")));

    Ran ran = edit("s/value/other/");

    assertThat(ran.err()).contains("was changed while you edited it");
    assertKept(ran);
  }

  @Test
  void anEditorThatFailsAppliesNothing() throws IOException {
    Ran ran = edit("s/value/other/; $q 3");

    assertThat(ran.err()).contains("exited with 3");
    assertKept(ran);
  }

  /** Each time that the editor opens, it runs the next of these sed scripts. */
  private Ran edit(String... changes) throws IOException {
    for (int i = 1; i <= changes.length; i++) {
      Files.writeString(work.resolve("change-" + i), changes[i - 1] + "\n");
    }
    Files.writeString(
        work.resolve("editor"),
        """
        cd "$1"; echo >> count; n=$(wc -l < count)
        cp "$2" opened-$n; sed -f change-$n opened-$n > "$2"
        """);
    gateway.environment.put("KUBE_EDITOR", "sh %1$s/editor %1$s".formatted(work));
    return gateway.run(EditCommand::new, "ec/lab");
  }

  private Path assertKept(Ran ran) {
    Path kept = Path.of(ran.err().replaceAll("(?s).*is kept in (\\S+).*", "$1"));
    assertThat(kept).content().contains("other");
    assertThat(ran.exitCode()).isEqualTo(1);
    assertThat(applied()).isEmpty();
    return kept;
  }

  private String opened(int time) throws IOException {
    return Files.readString(work.resolve("opened-" + time));
  }

  private List<String> applied() {
    return gateway.requests.stream()
        .filter(request -> request.line().equals(APPLY))
        .map(ScriptedGateway.Request::body)
        .toList();
  }

  private static Resource lab(String version, String key) {
    Resource lab = Samples.lab(1, Samples.ready(1));
    ObjectNode spec = Json.object();
    spec.putObject("kubeconfigSecretRef").put("name", "lab").put("key", key);
    return new Resource(
        lab.apiVersion(),
        lab.kind(),
        lab.metadata().withResourceVersion(version),
        spec,
        lab.status());
  }
}
