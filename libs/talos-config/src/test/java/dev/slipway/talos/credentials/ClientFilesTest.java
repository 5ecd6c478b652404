package dev.slipway.talos.credentials;

import static dev.slipway.talos.Fixtures.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.talos.Fixtures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientFilesTest {
  private static final Clock NOW = Clock.systemUTC();
  private static final String SERVER = "https://10.0.0.1:6443";

  @Test
  void talosctlReadsTheTalosconfig(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("config"), talosconfig(Optional.empty(), 0));
    assertThat(Fixtures.talosctl(folder, "--talosconfig config config info"))
        .contains("os:admin", "10.0.0.1, 10.0.0.2")
        .containsPattern("Nodes: +10.0.0.1\n");
  }

  @Test
  void keepsACertificateForHalfAYearAndThenRenewsItFromTheSameAuthority() {
    String first = talosconfig(Optional.empty(), 0);
    assertThat(talosconfig(Optional.of(first), 180)).isEqualTo(first);
    assertThat(talosconfig(Optional.of(first), 185)).isNotEqualTo(first);
    String late = talosconfig(Optional.of(first), 366);
    assertThat(late).isNotEqualTo(first).contains(BUNDLE.get(SecretsBundle.Part.OS_CERTIFICATE));
    assertThat(talosconfig(Optional.of(late), 367)).isEqualTo(late);
  }

  @Test
  void replacesAKubeconfigThatIsOldDamagedOrOfAnotherCluster() {
    String first = ClientFiles.kubeconfig("edge", BUNDLE, SERVER, Optional.empty(), NOW);
    assertThat(ClientFiles.kubeconfig("edge", BUNDLE, SERVER, Optional.of(first), NOW))
        .isEqualTo(first);
    assertThat(ClientFiles.kubeconfig("edge", BUNDLE, SERVER, Optional.of(first), after(185)))
        .isNotEqualTo(first);
    assertThat(ClientFiles.kubeconfig("edge", BUNDLE, SERVER, Optional.of("{{"), NOW))
        .contains("client-key-data");
    String key = Fixtures.documents(first).get(0).at("/users/0/user/client-key-data").asText();
    assertThat(
            ClientFiles.kubeconfig("edge", Fixtures.newBundle(), SERVER, Optional.of(first), NOW))
        .doesNotContain(key);
  }

  private static String talosconfig(Optional<String> previous, int day) {
    return ClientFiles.talosconfig(
        "edge", BUNDLE, List.of("10.0.0.1", "10.0.0.2"), previous, after(day));
  }

  private static Clock after(int days) {
    return Clock.offset(NOW, Duration.ofDays(days));
  }
}
