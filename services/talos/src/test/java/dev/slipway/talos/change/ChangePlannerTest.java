package dev.slipway.talos.change;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.config.MachineConfigs;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangePlannerTest {
  private static final ClusterSpec FIRST =
      Fixtures.cluster("v1.11.5", "10.0.0.9", Fixtures.config("{}"), Fixtures.config("{}"));
  private static final String CUSTOM = "factory.example.com/installer/abc";

  @Test
  void aNodeThatIsAsAskedIsLeftAlone() {
    assertThat(steps(FIRST, "{}")).isEmpty();
  }

  @Test
  void newNetworkSettingsGoAheadOfWhatNeedsARebootSoThatTheyCanBeTried() {
    assertThat(
            steps(
                FIRST,
                """
        {controlPlaneConfig: {strategicPatches: [{machine: {env: {A: b}, sysctls: {a: b},
          network: {interfaces: [{interface: eth0, dhcp: true}]}}}]}}"""))
        .containsExactly(
            "CONFIG change /machine/network/interfaces, /machine/sysctls/a",
            "CONFIG change /machine/env/A REBOOT");
  }

  @Test
  void theDefaultInstallerKeepsTheNodesPlatformAndSchematic() {
    ClusterSpec next = with(FIRST, "{talosVersion: v1.12.6}");

    for (String schematic : List.of(Schematics.PLAIN, "a".repeat(64))) {
      assertThat(steps(openstack(FIRST, null, schematic), FIRST, next))
          .containsExactly(
              "TALOS upgrade to Talos v1.12.6 with factory.talos.dev/openstack-installer/"
                  + schematic
                  + ":v1.12.6 REBOOT",
              "CONFIG change /machine/install/image");
    }
  }

  @Test
  void fromTalos114APlainMetalNodeTakesTheImageFactorysInstaller() {
    assertThat(steps(with(FIRST, "{talosVersion: v1.12.6}"), "{talosVersion: v1.14.0}"))
        .containsExactly(
            "TALOS upgrade to Talos v1.14.0 with factory.talos.dev/metal-installer/"
                + Schematics.PLAIN
                + ":v1.14.0 REBOOT",
            "CONFIG change /machine/install/image");
  }

  @Test
  void aConfigOfTalos114GetsItsKubeletLastToo() {
    assertThat(steps(with(FIRST, "{talosVersion: v1.14.0}"), "{kubernetesVersion: v1.33.1}"))
        .satisfiesExactly(
            step ->
                assertThat(step)
                    .startsWith("CONTROL_PLANE")
                    .contains("v1.33.1", "KubeAPIServerConfig/image")
                    .doesNotContain("Kubelet", "REBOOT"),
            step -> assertThat(step).isEqualTo("KUBELET upgrade the kubelet to v1.33.1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "v1.13.9 | {apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {A: b}} | CONFIG change EnvironmentConfig REBOOT",
        "v1.13.9 | {machine: {udev: {rules: [a]}}} | CONFIG change /machine/udev/rules REBOOT",
        "v1.14.0 | {machine: {udev: {rules: [a]}}} | CONFIG change /machine/udev/rules",
        "v1.14.0 | {machine: {env: {A: b}}} | CONFIG change /machine/env/A REBOOT",
        "v1.14.0 | {apiVersion: v1alpha1, kind: SecurityProfileConfig, workloadIsolation: false} | CONFIG change SecurityProfileConfig/workloadIsolation REBOOT",
        "v1.14.0 | {apiVersion: v1alpha1, kind: KubeletConfig, config: {maxPods: 9}} | CONFIG change KubeletConfig/config/maxPods",
        "v1.14.0 | {apiVersion: v1alpha1, kind: KubeNetworkConfig, dnsDomain: other} | ChangeNotSupported",
        "v1.14.0 | {apiVersion: v1alpha1, kind: KubeServiceAccountConfig, $patch: delete} | ChangeNotSupported"
      })
  void whatAChangeTakesDependsOnTheRelease(String version, String patch, String step) {
    assertThat(
            steps(
                with(FIRST, "{talosVersion: " + version + "}"),
                "{strategicPatches: [" + patch + "]}"))
        .containsExactly(step);
  }

  @Test
  void aNetworkDocumentIsTriedAheadOfOneThatNeedsAReboot() {
    assertThat(
            steps(
                with(FIRST, "{talosVersion: v1.13.9}"),
                """
                strategicPatches:
                - {apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {A: b}}
                - {apiVersion: v1alpha1, kind: BlackholeRouteConfig, name: 10.9.0.0/16}"""))
        .containsExactly(
            "CONFIG change BlackholeRouteConfig[10.9.0.0/16]",
            "CONFIG change EnvironmentConfig REBOOT");
  }

  @Test
  void anotherSchematicInTheImageIsInstalledOnRunningNodes() {
    ClusterSpec first = withSchematic("a");

    assertThat(steps(openstack(first, null, "a".repeat(64)), first, first)).isEmpty();
    assertThat(steps(openstack(first, null, "a".repeat(64)), first, withSchematic("b")))
        .containsExactly(
            "TALOS upgrade to Talos v1.11.5 with factory.talos.dev/openstack-installer/"
                + "b".repeat(64)
                + ":v1.11.5 REBOOT",
            "CONFIG change /machine/install/image");
  }

  @Test
  void anImageThatNamesNoSchematicLeavesNodesTheirs() {
    ClusterSpec first = withSchematic("a");

    assertThat(
            steps(
                    openstack(first, null, "a".repeat(64)),
                    first,
                    with(FIRST, "{talosVersion: v1.12.6}"))
                .get(0))
        .contains("openstack-installer/" + "a".repeat(64) + ":v1.12.6");
  }

  @Test
  void aConfigOfRelease010KeepsThePlainInstallerUntilTheSchematicOrVersionChanges() {
    NodeConfig running = config(FIRST, FIRST);
    ClusterSpec stored = withSchematic("a");
    Function<ClusterSpec, List<String>> changed =
        now ->
            running.pathsChangedIn(
                ChangePlanner.keepingPlainInstaller(
                    config(FIRST, now), running, now, stored.installer()));

    assertThat(changed.apply(stored)).isEmpty();
    assertThat(changed.apply(withSchematic("b"))).containsExactly(NodeConfig.INSTALLER);
    assertThat(changed.apply(with(stored, "{talosVersion: v1.12.6}")))
        .containsExactly(NodeConfig.INSTALLER);
  }

  private static ClusterSpec withSchematic(String digit) {
    return with(
        FIRST,
        "talosImage: {url: 'http://images.example.com/%s/v1.11.5/openstack.raw', checksum: a, checksumType: sha256, format: raw}"
            .formatted(digit.repeat(64)));
  }

  @Test
  void aNodeOnItsVersionIsLeftAloneWhicheverInstallerItLastHad() {
    String metal = "factory.talos.dev/installer/" + "a".repeat(64);
    ClusterSpec custom = with(FIRST, "{installerImage: " + metal + "}");

    assertThat(steps(openstack(FIRST, null, Schematics.PLAIN), FIRST, FIRST)).isEmpty();
    assertThat(steps(openstack(FIRST, FIRST.installer(), Schematics.PLAIN), FIRST, FIRST))
        .isEmpty();
    assertThat(steps(openstack(custom, custom.installer(), "a".repeat(64)), custom, custom))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ghcr.io/siderolabs/installer",
        "mirror.example.com/siderolabs/installer",
        "factory.talos.dev/installer/" + Schematics.PLAIN,
        "factory.talos.dev/nocloud-installer-secureboot/" + Schematics.PLAIN
      })
  void refusesAnInstallerOfAnotherPlatform(String installer) {
    ClusterSpec next = with(FIRST, "{talosVersion: v1.12.6, installerImage: " + installer + "}");

    assertThat(steps(openstack(FIRST, null, Schematics.PLAIN), FIRST, next))
        .containsExactly("InstallerNotSuitable");
  }

  @ParameterizedTest
  @CsvSource({
    "/machine/sysctls,false",
    "/machine/nodeAnnotations,false",
    "/cluster/apiServer/extraArgs,false",
    "/machine/env,true"
  })
  void rebootsOnlyWhereTalosMustAndNamesPathsWithoutValues(String path, boolean reboots) {
    assertThat(steps(FIRST, patch(path, "{a: hidden}")))
        .containsExactly("CONFIG change " + path + "/a" + (reboots ? " REBOOT" : ""));
  }

  @Test
  void aChangeOfClusterEtcdReboots() {
    assertThat(steps(FIRST, patch("/cluster/etcd/extraArgs", "{a: b}")))
        .containsExactly("CONFIG change /cluster/etcd/extraArgs/a REBOOT");
  }

  @Test
  void aTalosUpgradeKeepsTheConfigsShapeAndSoAPatchedHostname() {
    ClusterSpec named = with(FIRST, patch("/machine/network/hostname", "mine"));

    assertThat(steps(named, "{talosVersion: v1.12.6}"))
        .containsExactly(
            "TALOS upgrade to Talos v1.12.6 with ghcr.io/siderolabs/installer:v1.12.6 REBOOT",
            "CONFIG change /machine/install/image");
  }

  @Test
  void theControlPlaneGoesBeforeTheKubelet() {
    assertThat(steps(FIRST, "{kubernetesVersion: v1.33.1}"))
        .satisfiesExactly(
            step ->
                assertThat(step).startsWith("CONTROL_PLANE").doesNotContain("kubelet", "REBOOT"),
            step -> assertThat(step).isEqualTo("KUBELET upgrade the kubelet to v1.33.1"));
  }

  @Test
  void talosGoesFirstUnlessItWouldNotRunTheOldKubernetes() {
    assertThat(
            steps(
                    with(FIRST, "{kubernetesVersion: v1.34.3}"),
                    "{talosVersion: v1.12.6, kubernetesVersion: v1.35.0}")
                .get(0))
        .startsWith("TALOS");
    assertThat(
            steps(
                with(FIRST, "{kubernetesVersion: v1.29.3}"),
                "{talosVersion: v1.12.6, kubernetesVersion: v1.30.0}"))
        .extracting(step -> step.substring(0, step.indexOf(' ')))
        .containsExactly("CONTROL_PLANE", "KUBELET", "TALOS");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{kubernetesVersion: v1.34.3}",
        "{kubernetesVersion: v1.31.3}",
        "{talosVersion: v1.10.7}"
      })
  void refusesAJumpAndAWayBack(String change) {
    assertThat(steps(FIRST, change)).containsExactly("UpgradeNotSupported");
  }

  @Test
  void refusesThreeTalosReleasesAtOnce() {
    assertThat(steps(with(FIRST, "{talosVersion: v1.9.5}"), "{talosVersion: v1.12.6}"))
        .containsExactly("UpgradeNotSupported");
  }

  @Test
  void aMinorVersionAloneTakesAnyPatchRelease() {
    assertThat(steps(FIRST, "{talosVersion: v1.11}")).noneMatch(step -> step.startsWith("TALOS"));
  }

  @Test
  void aCustomInstallerIsNeverSwappedForThePlainOne() {
    ClusterSpec custom = with(FIRST, "{installerImage: " + CUSTOM + "}");
    ClusterSpec patched = with(FIRST, patch("/machine/install/image", "'" + CUSTOM + ":v1.11.5'"));

    assertThat(steps(custom, "{talosVersion: v1.12.6}").get(0)).contains(CUSTOM + ":v1.12.6");
    assertThat(steps(patched, "{talosVersion: v1.12.6}").get(0)).contains(CUSTOM + ":v1.12.6");
    assertThat(steps(custom, "{talosVersion: v1.12.6, installerImage: null}"))
        .containsExactly("InstallerRequired");
    assertThat(steps(custom, "{installerImage: null}")).containsExactly("InstallerRequired");
    assertThat(steps(custom, "{installerImage: ghcr.io/siderolabs/installer}").get(0))
        .startsWith("TALOS");
  }

  @Test
  void extensionsThatCameWithTheImageAreNotDroppedEither() {
    ChangePlanner.Node extended =
        new ChangePlanner.Node(
            config(FIRST, FIRST), "v1.11.5", "v1.32.3", null, true, true, null, "metal");

    assertThat(steps(extended, FIRST, with(FIRST, "{talosVersion: v1.12.6}")))
        .containsExactly("InstallerRequired");
  }

  @Test
  void aNewNodeFromAnOlderImageIsUpgradedOnceItHasJoined() {
    ClusterSpec now = with(FIRST, "{talosVersion: v1.12.6}");
    Function<Boolean, ChangePlanner.Node> node =
        joined ->
            new ChangePlanner.Node(
                config(FIRST, now), "v1.11.5", null, null, joined, false, null, "metal");

    assertThat(steps(node.apply(false), FIRST, now)).isEmpty();
    assertThat(steps(node.apply(true), FIRST, now)).singleElement().asString().startsWith("TALOS");
  }

  @Test
  void aNodeFromAnImageOfAnotherSchematicIsUpgradedOnce() {
    String schematic = "a".repeat(64);
    String installer = "factory.example.com/installer/" + schematic;
    ClusterSpec custom = with(FIRST, "{installerImage: " + installer + "}");
    BiFunction<ClusterSpec, String, List<String>> stepsFrom =
        (spec, reported) ->
            steps(
                new ChangePlanner.Node(
                    config(spec, spec), "v1.11.5", "v1.32.3", null, true, false, reported, "metal"),
                spec,
                spec);
    String upgrade = "TALOS upgrade to Talos v1.11.5 with " + installer + ":v1.11.5 REBOOT";

    assertThat(stepsFrom.apply(custom, Schematics.PLAIN)).containsExactly(upgrade);
    assertThat(stepsFrom.apply(custom, "b".repeat(64))).containsExactly(upgrade);
    assertThat(stepsFrom.apply(custom, schematic)).isEmpty();
    assertThat(stepsFrom.apply(FIRST, schematic)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAdoptedNodeNeverChangesItsRoleWhetherOrNotItsNodeWasSeen(boolean joined) {
    NodeConfig worker =
        new NodeConfig(
            new MachineConfigs("edge", FIRST, Fixtures.BUNDLE)
                .render(Fixtures.machine(MachineSpec.Role.WORKER, null), from -> Optional.empty())
                .yaml());

    assertThat(
            steps(
                new ChangePlanner.Node(worker, "v1.11.5", null, null, joined, false, null, "metal"),
                FIRST,
                FIRST))
        .containsExactly("RoleMismatch");
  }

  @Test
  void refusesWhatNoRunningClusterCanTake() {
    assertThat(steps(FIRST, "{controlPlaneEndpoint: {host: 10.0.0.8, port: 6443}}"))
        .containsExactly("ChangeNotSupported");
    assertThat(steps(FIRST, patch("/cluster/network/podSubnets", "[10.1.0.0/16]")))
        .containsExactly("ChangeNotSupported");
    assertThat(steps(FIRST, patch("/machine/network/hostname", "other")))
        .containsExactly("ChangeNotSupported");
  }

  @Test
  void aLostRecordIsMadeAnewBySendingTheConfigButNeverAsAnUpgrade() {
    ChangePlanner.Node node =
        new ChangePlanner.Node(null, "v1.11.5", "v1.32.3", null, true, false, null, "metal");

    assertThat(steps(node, FIRST, FIRST)).containsExactly("CONFIG send its whole config again");
    assertThat(steps(node, FIRST, with(FIRST, "{kubernetesVersion: v1.33.1}")))
        .containsExactly("ConfigRecordLost");
  }

  @Test
  void noHostIsImagedWithATalosThatCannotBootItsConfig() {
    ClusterSpec old =
        with(
            FIRST,
            "{talosVersion: v1.12.6, talosImage: {url: 'http://images.example.com/v1.11.5/openstack.raw', checksum: a, checksumType: sha256, format: raw}}");
    ClusterSpec tooNew = with(old, "{kubernetesVersion: v1.35.0}");

    assertThat(FixedSettings.firstShape(old)).isEqualTo(TalosRelease.V1_11);
    assertThat(fixedSettings(old).objectionToNewHost(old, rendered(old, old), "v1.32.3")).isEmpty();
    assertThat(
            fixedSettings(old)
                .objectionToNewHost(old, rendered(old, old), "v1.31.3")
                .map(Obstacle::reason))
        .contains("WaitingForControlPlanes");
    assertThat(
            fixedSettings(old)
                .objectionToNewHost(tooNew, rendered(old, tooNew), null)
                .map(Obstacle::reason))
        .contains("ImageNotSuitable");
  }

  private static List<String> steps(ClusterSpec first, String change) {
    return steps(
        new ChangePlanner.Node(
            config(first, first),
            first.talosVersion(),
            first.kubernetesVersion(),
            null,
            true,
            false,
            null,
            "metal"),
        first,
        with(first, change));
  }

  private static List<String> steps(ChangePlanner.Node node, ClusterSpec first, ClusterSpec now) {
    return ChangePlanner.all(
            node,
            new ChangePlanner.Goal(
                now,
                fixedSettings(first),
                config(first, now),
                first.kubernetesVersion(),
                first.kubernetesVersion()))
        .stream()
        .map(
            decision ->
                decision instanceof ChangePlanner.Change change
                    ? change.step() + " " + change.summary() + (change.reboots() ? " REBOOT" : "")
                    : ((ChangePlanner.Refuse) decision).obstacle().reason())
        .toList();
  }

  private static FixedSettings fixedSettings(ClusterSpec first) {
    return new FixedSettings(
        FixedSettings.firstShape(first),
        first.controlPlaneEndpoint().url(),
        first.clusterNetwork());
  }

  private static NodeConfig config(ClusterSpec first, ClusterSpec now) {
    return new NodeConfig(rendered(first, now).yaml());
  }

  private static MachineConfig rendered(ClusterSpec first, ClusterSpec now) {
    return new MachineConfigs("edge", now, Fixtures.BUNDLE, FixedSettings.firstShape(first))
        .render(Fixtures.machine(MachineSpec.Role.CONTROLPLANE, null), from -> Optional.empty());
  }

  private static String patch(String path, String value) {
    return "{controlPlaneConfig: {configPatches: [{op: add, path: "
        + path
        + ", value: "
        + value
        + "}]}}";
  }

  private static ClusterSpec with(ClusterSpec spec, String fields) {
    ObjectNode changed = (ObjectNode) Json.tree(spec);
    changed.setAll((ObjectNode) Fixtures.documents(fields).get(0));
    return Json.read(changed, ClusterSpec.class);
  }

  private static ChangePlanner.Node openstack(
      ClusterSpec spec, String installer, String schematic) {
    return new ChangePlanner.Node(
        config(spec, spec),
        "v1.11.5",
        "v1.32.3",
        installer,
        true,
        !schematic.equals(Schematics.PLAIN),
        schematic,
        "openstack");
  }
}
