package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.LAB;
import static dev.slipway.cli.command.ScriptedGateway.LABS;
import static dev.slipway.cli.command.ScriptedGateway.accepted;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.action.ResumeCommand;
import dev.slipway.cli.command.backup.BackupCommand;
import dev.slipway.cli.command.backup.RestoreCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Page;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class RestoreCommandsTest {
  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void aClustersRestoreIsAnActionOfTheCluster() {
    String request = "POST /namespaces/team/clusters/edge/actions/restore?target=old";
    gateway.on(request, ScriptedGateway.hangUp());

    gateway.run(RestoreCommand::new, "-n", "team", "cluster", "edge", "--from", "old");

    assertThat(gateway.requests).extracting(ScriptedGateway.Request::line).containsExactly(request);
  }

  @Test
  void theTwoFormsOfRestoreDoNotMix() {
    assertThat(gateway.run(RestoreCommand::new, "cluster"))
        .isEqualTo(new Ran(2, "", "slipway: name the Cluster: slipway restore cluster NAME\n"));
    assertThat(gateway.run(RestoreCommand::new, "cluster", "edge", "--replace"))
        .isEqualTo(new Ran(2, "", "slipway: --replace goes only with: slipway restore FILE\n"));
    assertThat(gateway.run(RestoreCommand::new, "a.zip", "-n", "team").exitCode()).isEqualTo(2);
    assertThat(gateway.requests).isEmpty();
  }

  @Test
  void aPasswordInTheDatabasesUrlIsRefusedAndNotRepeated() {
    for (String url :
        List.of(
            "postgresql://me:hunter2@127.0.0.1/db", "postgresql://127.0.0.1/db?password=hunter2")) {
      Ran ran = gateway.run(BackupCommand::new, "a.zip", "--database", url, "--kubeconfig", "f");

      assertThat(ran.err()).contains("SLIPWAY_DATABASE_PASSWORD").doesNotContain("hunter2");
    }
  }

  @Test
  void resumeAllAsksOnlyForWhatIsSuspended() {
    Condition suspended =
        new Condition("Suspended", Condition.Truth.TRUE, "Suspended", "", null, Samples.THEN);
    Resource held =
        Samples.lab(1, new Status(1, "Ready", List.of(suspended), null, List.of(), Json.object()));
    Resource other = Samples.resource("ExternalCluster", "other", "u2", 1, Samples.ready(1));
    gateway.on("GET " + LABS, json(200, new Page<>(List.of(other, held), null)));
    gateway.on("POST " + LAB + "/actions/resume", accepted(Accepted.Effect.REQUESTED, 1, "id"));

    assertThat(gateway.run(ResumeCommand::new, "externalclusters", "--all"))
        .isEqualTo(new Ran(0, "ExternalCluster lab requested\n", ""));
    assertThat(gateway.run(ResumeCommand::new, "externalclusters").exitCode()).isEqualTo(2);
  }
}
