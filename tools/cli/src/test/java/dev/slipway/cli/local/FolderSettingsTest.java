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

class FolderSettingsTest {
  private static final Path FILE = Path.of("settings.properties");
  private static final FolderSettings.Options NONE =
      new FolderSettings.Options(
          Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());

  @TempDir Path temp;

  @Test
  void anOptionThatIsLeftOutKeepsItsValue() {
    var options =
        new FolderSettings.Options(
            cluster("a", "https://a.test"), Optional.of(5), Optional.of(true), Optional.of(2));
    FolderSettings first = FolderPorts.completed(FolderSettings.fresh().merge(options));

    assertThat(SettingsFile.parse(SettingsFile.format(first), FILE).merge(NONE)).isEqualTo(first);
    assertThat(first.toString()).doesNotContain(first.token(), first.databasePassword());
  }

  @Test
  void aMissingPasswordIsMadeAndABadOneIsRefusedByName() {
    FolderSettings first = FolderPorts.completed(FolderSettings.fresh().merge(NONE));
    String text = SettingsFile.format(first).replaceFirst("kafka.publisher.password=.*\n", "");

    FolderSettings next = SettingsFile.parse(text, FILE).merge(NONE);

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
        new FolderSettings.Options(
            Optional.empty(), Optional.empty(), Optional.empty(), Optional.of(2));
    FolderSettings settings = FolderPorts.completed(FolderSettings.fresh().merge(two));

    assertThat(settings.services()).containsExactly("all-in-one", "all-in-one-2");
    assertThat(settings.port("all-in-one-2"))
        .isEqualTo(settings.port("gateway-2"))
        .isNotEqualTo(settings.port("all-in-one"));
  }

  @Test
  void theManagementClusterCannotBeSwitchedButItsKubeconfigCanMove() {
    FolderSettings local = FolderSettings.fresh().merge(NONE);
    FolderSettings remote = FolderSettings.fresh().merge(using("a", "https://a.test"));

    assertThatThrownBy(() -> local.merge(using("a", "https://a.test")))
        .hasMessageContaining("local API server");
    assertThatThrownBy(() -> remote.merge(using("a", "https://b.test")))
        .hasMessageContainingAll("https://a.test", "https://b.test");
    assertThat(remote.merge(using("moved", "https://a.test")).management())
        .isEqualTo(cluster("moved", "https://a.test"));
  }

  @Test
  void aFailedFirstStartLeavesTheChoiceOfClusterOpen() {
    FolderSettings failed =
        FolderSettings.fresh().merge(using("a", "https://a.test")).withNeverStarted(true);

    assertThat(failed.merge(NONE).management()).isEmpty();
  }

  @Test
  void aChangedCurrentContextIsNoticed() throws IOException {
    UserKubeconfig cluster = UserKubeconfig.read(kubeconfig("a"));
    kubeconfig("b");

    assertThatThrownBy(cluster::requireUnchanged)
        .hasMessageContaining("now leads to https://b.test");
  }

  @Test
  void aBrokenKubeconfigIsNotQuoted() throws IOException {
    Path file = Files.writeString(temp.resolve("config"), "token: [s3cret\nusers: }");

    assertThatThrownBy(() -> UserKubeconfig.read(file))
        .hasMessageContaining("not valid YAML")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aNewerFormatOrABadValueIsRefusedByName() {
    String text = SettingsFile.format(FolderPorts.completed(FolderSettings.fresh()));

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

  private static FolderSettings.Options using(String file, String server) {
    return new FolderSettings.Options(
        cluster(file, server), Optional.empty(), Optional.empty(), Optional.empty());
  }

  private static Optional<UserKubeconfig> cluster(String file, String server) {
    return Optional.of(new UserKubeconfig(Path.of("/my config", file), server));
  }
}
