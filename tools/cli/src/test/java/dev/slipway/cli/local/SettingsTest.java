package dev.slipway.cli.local;

import static dev.slipway.servers.kafka.KafkaUser.PUBLISHER;
import static dev.slipway.servers.kafka.KafkaUser.READER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
  private static final Path FILE = Path.of("settings.properties");
  private static final Settings.Options NONE =
      new Settings.Options(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());

  @TempDir Path temp;

  @Test
  void anOptionThatIsLeftOutKeepsItsValue() {
    var options =
        new Settings.Options(
            cluster("a", "https://a.test"), Optional.of(5), Optional.of(true), Optional.of(2));
    Settings first = Ports.completed(Settings.fresh().with(options));

    assertThat(SettingsFile.parse(SettingsFile.format(first), FILE).with(NONE)).isEqualTo(first);
    assertThat(first.toString()).doesNotContain(first.token(), first.databasePassword());
  }

  @Test
  void aMissingPasswordIsMadeAndABadOneIsRefusedByName() {
    Settings first = Ports.completed(Settings.fresh().with(NONE));
    String text = SettingsFile.format(first).replaceFirst("kafka.publisher.password=.*\n", "");

    Settings next = SettingsFile.parse(text, FILE).with(NONE);

    assertThat(next.passwords().values()).hasSize(4).doesNotHaveDuplicates();
    assertThat(next.kafkaPassword(PUBLISHER)).isNotEqualTo(first.kafkaPassword(PUBLISHER));
    assertThat(next.kafkaPassword(READER)).isEqualTo(first.kafkaPassword(READER));
    assertThatThrownBy(() -> SettingsFile.parse(text + "kafka.publisher.password=s3cret", FILE))
        .hasMessageContaining("kafka.publisher.password must be 16 to 72")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void eachInstanceHasANameAndAPortOfItsOwn() {
    var two =
        new Settings.Options(Optional.empty(), Optional.empty(), Optional.empty(), Optional.of(2));
    Settings settings = Ports.completed(Settings.fresh().with(two));

    assertThat(settings.services()).containsExactly("all-in-one", "all-in-one-2");
    assertThat(settings.port("all-in-one-2"))
        .isEqualTo(settings.port("gateway-2"))
        .isNotEqualTo(settings.port("all-in-one"));
  }

  @Test
  void theManagementClusterCannotBeSwitchedButItsKubeconfigCanMove() {
    Settings local = Settings.fresh().with(NONE);
    Settings remote = Settings.fresh().with(using("a", "https://a.test"));

    assertThatThrownBy(() -> local.with(using("a", "https://a.test")))
        .hasMessageContaining("local API server");
    assertThatThrownBy(() -> remote.with(using("a", "https://b.test")))
        .hasMessageContainingAll("https://a.test", "https://b.test");
    assertThat(remote.with(using("moved", "https://a.test")).management())
        .isEqualTo(cluster("moved", "https://a.test"));
  }

  @Test
  void aFailedFirstStartLeavesTheChoiceOfClusterOpen() {
    Settings failed = Settings.fresh().with(using("a", "https://a.test")).afterFailedFirstStart();

    assertThat(failed.with(NONE).management()).isEmpty();
  }

  @Test
  void aChangedCurrentContextIsNoticed() throws IOException {
    ManagementCluster cluster = ManagementCluster.read(kubeconfig("a"));
    kubeconfig("b");

    assertThatThrownBy(cluster::requireUnchanged)
        .hasMessageContaining("now leads to https://b.test");
  }

  @Test
  void aBrokenKubeconfigIsNotQuoted() throws IOException {
    Path file = Files.writeString(temp.resolve("config"), "token: [s3cret\nusers: }");

    assertThatThrownBy(() -> ManagementCluster.read(file))
        .hasMessageContaining("not valid YAML")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aNewerFormatOrABadValueIsRefusedByName() {
    String text = SettingsFile.format(Ports.completed(Settings.fresh()));

    assertThatThrownBy(() -> SettingsFile.parse(text.replace("format=1", "format=2"), FILE))
        .hasMessageContaining("newer Slipway");
    assertThatThrownBy(() -> SettingsFile.parse(text + "port.kafka=70000", FILE))
        .hasMessageContaining("port.kafka must be a number from 1 to 65535");
  }

  @Test
  void dataWithoutItsSettingsIsNotTakenForANewFolder() throws IOException {
    Files.createDirectory(temp.resolve("postgres"));

    assertThatThrownBy(() -> new LocalFolder(temp).claim())
        .hasMessageContaining("Restore that file");
  }

  private Path kubeconfig(String context) throws IOException {
    return Files.writeString(
        temp.resolve("config"),
        """
        current-context: %s
        contexts: [{name: a, context: {cluster: x}}, {name: b, context: {cluster: y}}]
        clusters:
          - {name: x, cluster: {server: "https://a.test"}}
          - {name: y, cluster: {server: "https://b.test"}}
        """
            .formatted(context));
  }

  private static Settings.Options using(String file, String server) {
    return new Settings.Options(
        cluster(file, server), Optional.empty(), Optional.empty(), Optional.empty());
  }

  private static Optional<ManagementCluster> cluster(String file, String server) {
    return Optional.of(new ManagementCluster(Path.of("/my config", file), server));
  }
}
