package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecoveryTest extends AddonSetTestBase {
  @Test
  void finishesAKilledFirstInstallAndLeavesNoObjectOutsideTheRelease() {
    addons.want("name: a, values: {hook: post-install, extras: [first]}");
    addons.killHelmAtHook("a");
    addons.restart();
    assertThat(addons.history("a")).containsExactly("pending-install");

    addons.want("name: a, values: {extras: [second]}").until("Ready");

    assertThat(addons.history("a")).containsExactly("failed", "deployed");
    assertThat(addons.configMaps()).containsExactly("a", "a-second");
    assertThat(addons.result()).containsExactly("a created");
  }

  @Test
  void recoversFromAKilledUpgradeAndAKilledRollbackWithTheGoodRevisionKept() {
    String good = "name: a, values: {hook: pre-rollback}";
    addons.want(good).until("Ready");
    addons.want("name: a, values: {hook: post-upgrade, extras: [bad]}");
    addons.killHelmAtHook("a");
    addons.until("RollingBack").killHelmAtHook("a");
    addons.restart();
    assertThat(addons.history("a"))
        .containsExactly("deployed", "pending-upgrade", "pending-rollback");
    assertThat(addons.configMaps()).contains("a-bad");

    addons.want(good).completeHook("a");
    addons.until("Ready");

    assertThat(addons.history("a"))
        .containsExactly("superseded", "pending-upgrade", "pending-rollback", "deployed");
    assertThat(addons.configMaps()).containsExactly("a");
  }

  @Test
  void letsAnUpgradeARollbackAndAnUninstallFinishWhenOnlyTheServiceIsKilled() {
    String hooks = "hook: 'pre-upgrade,pre-rollback,pre-delete'";
    addons.want("name: a, values: {" + hooks + "}").until("Ready");

    addons.want("name: a, values: {" + hooks + ", greeting: new}").killHelmAtHook("a");
    for (String operation : List.of("RollingBack", "Upgrading")) {
      addons.until(operation).awaitHook("a");
      addons.restart();
      assertThat(addons.reconcile().status("a").reason()).isEqualTo(operation);
      addons.completeHook("a");
    }
    assertThat(addons.until("Ready").data("a")).containsEntry("greeting", "new");

    addons.want().awaitHook("a");
    addons.restart();
    assertThat(addons.reconcile().status("a").reason()).isEqualTo("Uninstalling");
    addons.completeHook("a");
    assertThat(addons.until("Ready").result()).containsExactly("a deleted");
    assertThat(addons.calls())
        .containsExactly("install a", "upgrade a", "rollback a", "upgrade a", "uninstall a");
  }

  @Test
  void leavesAPersonsRunningUpgradeToFinish() throws IOException {
    addons.want("name: a").until("Ready");
    Process startHelm =
        addons.startHelm("upgrade", "a", PROBE, "--set", "hook=post-upgrade,greeting=theirs");
    try {
      addons.awaitHook("a");
      addons.until("OperationInProgress").sync();
      assertThat(addons.data("a")).containsEntry("greeting", "theirs");

      addons.completeHook("a");
      assertThat(startHelm.onExit().join().exitValue()).isZero();
    } finally {
      startHelm.destroyForcibly();
    }
    assertThat(addons.calls()).containsExactly("install a");
    assertThat(addons.until("Ready").data("a")).containsEntry("greeting", "hello");
  }

  @Test
  void letsItsOwnHelmFinishAfterARestartEvenIfThePidWasNotRecorded() {
    addons.want("name: a, values: {hook: pre-install}").awaitHook("a");
    addons.restart();
    assertThat(addons.reconcile().status("a").reason()).isEqualTo("Installing");
    addons.editProgress(json -> json.replaceAll("\"pid\":\\d+", "\"pid\":null"));
    addons.restart();
    assertThat(addons.reconcile().status("a").reason()).isEqualTo("Installing");

    addons.completeHook("a");

    assertThat(addons.until("Ready").result()).containsExactly("a created");
    assertThat(addons.calls()).containsExactly("install a");
  }

  @Test
  void waitsForARunThatAnotherMachineStarted() {
    addons.want("name: a, values: {hook: pre-install}").killHelmAtHook("a");
    addons.editProgress(json -> json.replaceAll("\"host\":\"[^\"]*\"", "\"host\":\"elsewhere\""));
    addons.restart();

    assertThat(addons.reconcile().message())
        .endsWith("was started on elsewhere, and may still run there");
    assertThat(addons.history("a")).containsExactly("pending-install");
  }

  @Test
  void rollsAFailedUpgradeBackAndKeepsItsErrorInSight() {
    addons.want("name: a").until("Ready");

    addons.want("name: a, values: {greeting: bad, extras: [bad], refused: true}");
    addons.until(() -> addons.history("a").equals(List.of("superseded", "failed", "deployed")));

    assertThat(addons.configMaps()).containsExactly("a");
    assertThat(addons.data("a")).containsEntry("greeting", "hello");
    assertThat(addons.reconcile().message()).contains("helm upgrade failed: ", "70000");
    assertThat(addons.result()).containsExactly("a failed");
    addons.want("name: a, values: {greeting: mended}").until("Ready");
    assertThat(addons.data("a")).containsEntry("greeting", "mended");
  }

  @Test
  void leavesAPersonsUpgradeAloneUntilItIsOlderThanTheTimeout() throws IOException {
    addons.want("name: a").until("Ready");
    Process startHelm = addons.startHelm("upgrade", "a", PROBE, "--set", "hook=pre-upgrade");
    try {
      addons.awaitHook("a");
      addons.until("OperationInProgress").want("name: a, values: {greeting: new}");
      assertThat(addons.result()).containsExactly("a filtered");
      assertThat(addons.calls()).containsExactly("install a");
    } finally {
      startHelm.destroyForcibly().onExit().join();
    }

    addons.want("name: a, timeout: 2s, values: {greeting: new}").until("Ready");

    assertThat(addons.calls()).containsExactly("install a", "rollback a", "upgrade a");
  }

  @Test
  void undoesAKilledUninstallOfAReleaseThatIsWantedAgainAndFinishesOneThatIsNot() {
    String release = "name: a, values: {hook: post-delete}";
    addons.want(release).until("Ready");
    addons.want().killHelmAtHook("a");
    assertThat(addons.history("a")).containsExactly("uninstalling");
    assertThat(addons.configMaps()).isEmpty();

    addons.want(release).until("Ready");
    assertThat(addons.configMaps()).containsExactly("a");

    addons.want().killHelmAtHook("a");
    addons.restart();
    addons.reconcile().completeHook("a");
    assertThat(addons.until("Ready").result()).containsExactly("a deleted");
    assertThat(client.secrets().inNamespace(addons.namespace).list().getItems()).isEmpty();
  }
}
