package dev.slipway.addons.set;

import static dev.slipway.addons.set.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTest extends RigTest {
  @Test
  void finishesAKilledFirstInstallAndLeavesNoObjectOutsideTheRelease() {
    rig.want("name: a, values: {hook: post-install, extras: [first]}");
    rig.killHelmAtHook("a");
    rig.restart();
    assertThat(rig.history("a")).containsExactly("pending-install");

    rig.want("name: a, values: {extras: [second]}").until("Ready");

    assertThat(rig.history("a")).containsExactly("failed", "deployed");
    assertThat(rig.configMaps()).containsExactly("a", "a-second");
    assertThat(rig.result()).containsExactly("a created");
  }

  @Test
  void recoversFromAKilledUpgradeAndAKilledRollbackWithTheGoodRevisionKept() {
    String good = "name: a, values: {hook: pre-rollback}";
    rig.want(good).until("Ready");
    rig.want("name: a, values: {hook: post-upgrade, extras: [bad]}");
    rig.killHelmAtHook("a");
    rig.until("RollingBack").killHelmAtHook("a");
    rig.restart();
    assertThat(rig.history("a")).containsExactly("deployed", "pending-upgrade", "pending-rollback");
    assertThat(rig.configMaps()).contains("a-bad");

    rig.want(good).completeHook("a");
    rig.until("Ready");

    assertThat(rig.history("a"))
        .containsExactly("superseded", "pending-upgrade", "pending-rollback", "deployed");
    assertThat(rig.configMaps()).containsExactly("a");
  }

  @Test
  void letsAnUpgradeARollbackAndAnUninstallFinishWhenOnlyTheServiceIsKilled() {
    String hooks = "hook: 'pre-upgrade,pre-rollback,pre-delete'";
    rig.want("name: a, values: {" + hooks + "}").until("Ready");

    rig.want("name: a, values: {" + hooks + ", greeting: new}").killHelmAtHook("a");
    for (String operation : List.of("RollingBack", "Upgrading")) {
      rig.until(operation).awaitHook("a");
      rig.restart();
      assertThat(rig.pass().status("a").reason()).isEqualTo(operation);
      rig.completeHook("a");
    }
    assertThat(rig.until("Ready").data("a")).containsEntry("greeting", "new");

    rig.want().awaitHook("a");
    rig.restart();
    assertThat(rig.pass().status("a").reason()).isEqualTo("Uninstalling");
    rig.completeHook("a");
    assertThat(rig.until("Ready").result()).containsExactly("a deleted");
    assertThat(rig.calls())
        .containsExactly("install a", "upgrade a", "rollback a", "upgrade a", "uninstall a");
  }

  @Test
  void leavesAPersonsRunningUpgradeToFinish() throws IOException {
    rig.want("name: a").until("Ready");
    Process person =
        rig.person("upgrade", "a", PROBE, "--set", "hook=post-upgrade,greeting=theirs");
    try {
      rig.awaitHook("a");
      rig.until("OperationInProgress").sync();
      assertThat(rig.data("a")).containsEntry("greeting", "theirs");

      rig.completeHook("a");
      assertThat(person.onExit().join().exitValue()).isZero();
    } finally {
      person.destroyForcibly();
    }
    assertThat(rig.calls()).containsExactly("install a");
    assertThat(rig.until("Ready").data("a")).containsEntry("greeting", "hello");
  }

  @Test
  void letsItsOwnHelmFinishAfterARestartEvenIfThePidWasNotRecorded() {
    rig.want("name: a, values: {hook: pre-install}").awaitHook("a");
    rig.restart();
    assertThat(rig.pass().status("a").reason()).isEqualTo("Installing");
    rig.editProgress(json -> json.replaceAll("\"pid\":\\d+", "\"pid\":null"));
    rig.restart();
    assertThat(rig.pass().status("a").reason()).isEqualTo("Installing");

    rig.completeHook("a");

    assertThat(rig.until("Ready").result()).containsExactly("a created");
    assertThat(rig.calls()).containsExactly("install a");
  }

  @Test
  void waitsForARunThatAnotherMachineStarted() {
    rig.want("name: a, values: {hook: pre-install}").killHelmAtHook("a");
    rig.editProgress(json -> json.replaceAll("\"host\":\"[^\"]*\"", "\"host\":\"elsewhere\""));
    rig.restart();

    assertThat(rig.pass().message()).endsWith("was started on elsewhere, and may still run there");
    assertThat(rig.history("a")).containsExactly("pending-install");
  }

  @Test
  void rollsAFailedUpgradeBackAndKeepsItsErrorInSight() {
    rig.want("name: a").until("Ready");

    rig.want("name: a, values: {greeting: bad, extras: [bad], refused: true}");
    rig.until(() -> rig.history("a").equals(List.of("superseded", "failed", "deployed")));

    assertThat(rig.configMaps()).containsExactly("a");
    assertThat(rig.data("a")).containsEntry("greeting", "hello");
    assertThat(rig.pass().message()).contains("helm upgrade failed: ", "70000");
    assertThat(rig.result()).containsExactly("a failed");
    rig.want("name: a, values: {greeting: mended}").until("Ready");
    assertThat(rig.data("a")).containsEntry("greeting", "mended");
  }

  @Test
  void leavesAPersonsUpgradeAloneUntilItIsOlderThanTheTimeout() throws IOException {
    rig.want("name: a").until("Ready");
    Process person = rig.person("upgrade", "a", PROBE, "--set", "hook=pre-upgrade");
    try {
      rig.awaitHook("a");
      rig.until("OperationInProgress").want("name: a, values: {greeting: new}");
      assertThat(rig.result()).containsExactly("a filtered");
      assertThat(rig.calls()).containsExactly("install a");
    } finally {
      person.destroyForcibly().onExit().join();
    }

    rig.want("name: a, timeout: 2s, values: {greeting: new}").until("Ready");

    assertThat(rig.calls()).containsExactly("install a", "rollback a", "upgrade a");
  }

  @Test
  void undoesAKilledUninstallOfAReleaseThatIsWantedAgainAndFinishesOneThatIsNot() {
    String release = "name: a, values: {hook: post-delete}";
    rig.want(release).until("Ready");
    rig.want().killHelmAtHook("a");
    assertThat(rig.history("a")).containsExactly("uninstalling");
    assertThat(rig.configMaps()).isEmpty();

    rig.want(release).until("Ready");
    assertThat(rig.configMaps()).containsExactly("a");

    rig.want().killHelmAtHook("a");
    rig.restart();
    rig.pass().completeHook("a");
    assertThat(rig.until("Ready").result()).containsExactly("a deleted");
    assertThat(client.secrets().inNamespace(rig.namespace).list().getItems()).isEmpty();
  }
}
