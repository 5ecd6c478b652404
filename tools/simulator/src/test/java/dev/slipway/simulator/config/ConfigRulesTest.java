package dev.slipway.simulator.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ConfigRulesTest {
  private static final UUID IDENTITY = new UUID(7, 7);
  private static final String HOSTNAME_CONFIG = "machine: {}\n---\nkind: HostnameConfig\n";

  @Test
  void aNameInTheConfigBeatsThePlatformsWhichBeatsAGeneratedOne() {
    assertThat(name(HOSTNAME_CONFIG + "hostname: mine", "drive")).contains("mine");
    assertThat(name("machine: {network: {hostname: old}}", "drive")).contains("old");
    assertThat(name(HOSTNAME_CONFIG + "auto: stable", "drive")).contains("drive");
  }

  @Test
  void aNamelessNodeMakesUpANameUnlessThatIsOff() {
    assertThat(name(HOSTNAME_CONFIG + "auto: stable", "").orElseThrow())
        .matches("talos-\\w{3}-\\w{3}");
    assertThat(name("machine: {features: {stableHostname: true}}", ""))
        .isEqualTo(name(HOSTNAME_CONFIG + "auto: stable", ""));
    assertThat(name("machine: {}", "")).contains("talos-127-9-9-1");
    assertThat(name(HOSTNAME_CONFIG + "auto: \"off\"", "")).isEmpty();
  }

  @Test
  void onlyTheListedFieldsChangeWithoutAReboot() {
    ParsedConfig running = ParsedConfig.parse("machine: {features: {}}");

    assertThat(
            RebootRules.needsReboot(
                running,
                ParsedConfig.parse(
                    "{machine: {sysctls: {a: b}, features: {hostDNS: {}}}, cluster: {etcd: {}}}")))
        .isFalse();
    assertThat(
            RebootRules.needsReboot(
                running, ParsedConfig.parse("machine: {features: {diskQuotaSupport: true}}")))
        .isTrue();
    assertThat(
            RebootRules.needsReboot(
                running, ParsedConfig.parse("machine: {features: {}, files: [{path: /var/a}]}")))
        .isTrue();
  }

  @Test
  void nodesCheckTheKubernetesVersionFromTalos111() {
    ParsedConfig config = ParsedConfig.parse("machine: {kubelet: {image: 'kubelet:v1.35.0'}}");

    assertThat(VersionRules.objection(config, new TalosImage("v1.12.6", "openstack", null)))
        .isEmpty();
    assertThat(VersionRules.objection(config, new TalosImage("v1.11.5", "openstack", null)))
        .isPresent();
    assertThat(VersionRules.objection(config, new TalosImage("v1.10.0", "openstack", null)))
        .isEmpty();
  }

  @Test
  void anOlderTalosRefusesHostnameConfig() {
    assertThat(
            VersionRules.objection(
                ParsedConfig.parse(HOSTNAME_CONFIG), new TalosImage("v1.11.5", "openstack", null)))
        .isPresent();
  }

  @Test
  void aNodeKnowsTheKindsOfItsOwnRelease() {
    ParsedConfig config =
        ParsedConfig.parse(
            """
            machine: {files: [{path: /var/a, op: create, permissions: 0o644}]}
            ---
            {apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {A: b}}""");
    TalosImage running = new TalosImage("v1.13.9", "openstack", null);
    TalosImage older = new TalosImage("v1.12.6", "openstack", null);

    assertThat(VersionRules.objection(config, running)).isEmpty();
    assertThat(older.replaces(running, config)).isFalse();
  }

  @Test
  void theUrlTellsTheVersionAndWhetherTheConfigDriveIsRead() {
    assertThat(TalosImage.at("http://metal.example.com/v1.11.5/openstack-amd64.raw", false))
        .isEqualTo(new TalosImage("v1.11.5", "openstack", null));
    assertThat(TalosImage.at("http://example.com/nocloud-amd64.raw", false).readsConfigDrive())
        .isFalse();
    assertThat(TalosImage.at("http://example.com/metal-amd64.raw", false).readsConfigDrive())
        .isFalse();
  }

  @Test
  void theSchematicIsThatOfTheUrlUntilAnInstallerReplacesIt() {
    String first = "a".repeat(64);
    String second = "b".repeat(64);
    TalosImage image =
        TalosImage.at("http://example.com/image/" + first + "/v1.11.5/openstack.raw", false);

    assertThat(image.schematic()).isEqualTo(first);
    assertThat(image.after("example.com/openstack-installer/" + second + ":v1.12.6"))
        .isEqualTo(new TalosImage("v1.12.6", "openstack", second));
    assertThat(image.after("ghcr.io/siderolabs/installer:v1.12.6"))
        .isEqualTo(new TalosImage("v1.12.6", "metal", null));
  }

  private static Optional<String> name(String config, String fromPlatform) {
    return HostnameRules.of(ParsedConfig.parse(config), fromPlatform, IDENTITY, "127.9.9.1");
  }
}
