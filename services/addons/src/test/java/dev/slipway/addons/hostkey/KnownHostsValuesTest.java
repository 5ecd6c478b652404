package dev.slipway.addons.hostkey;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.List;
import org.junit.jupiter.api.Test;

class KnownHostsValuesTest {
  private final TrustedHostKeys hostKeys = new TrustedHostKeys();
  private final AddonSetGitRepository repository =
      new AddonSetGitRepository(
          "git@git.example.com:acme/gitops.git", "repo", new SecretKeyRef("a", "b"), null);

  @Test
  void addsOnlyTheKeyTypesThatNeitherTheChartNorTheSpecHas() {
    hostKeys.pinned =
        List.of(
            "git.example.com ssh-rsa AAAA",
            "git.example.com ssh-ed25519 BBBB",
            "git.example.com ecdsa-sha2-nistp256 CCCC");
    ObjectNode values =
        AddonSetValues.read(
            "configs: {ssh: {extraHosts: 'git.example.com,alias ssh-rsa AAAA mine'}}");

    new KnownHostsValues(hostKeys, List.of())
        .apply(
            values,
            AddonSetValues.read(
                "configs: {ssh: {knownHosts: 'git.example.com ssh-ed25519 DDDD'}}"));

    assertThat(values.at("/configs/ssh/extraHosts").asText().lines())
        .containsExactly(
            "git.example.com,alias ssh-rsa AAAA mine", "git.example.com ecdsa-sha2-nistp256 CCCC");
  }

  @Test
  void pinsWhatTheClusterTrustedBeforeAndTakesAFurtherKeyTypeForNoChange() {
    hostKeys.kept = List.of("other ssh-rsa AAAA", "git.example.com ssh-rsa BBBB");
    hostKeys.follow(repository);
    assertThat(hostKeys.pinned).containsExactly("git.example.com ssh-rsa BBBB");

    hostKeys.offered = List.of("git.example.com ssh-rsa BBBB", "git.example.com ssh-ed25519 CCCC");
    assertThat(hostKeys.changed()).isFalse();
    hostKeys.offered = List.of("git.example.com ssh-ed25519 CCCC");
    assertThat(hostKeys.changed()).isTrue();
  }

  @Test
  void keepsAnInheritedKeyWhenItsRepositoryGoesButNotOnceTheSpecHasReplacedIt() {
    hostKeys.kept = List.of("other ssh-rsa AAAA", "git.example.com ssh-rsa BBBB");
    hostKeys.follow(repository);
    hostKeys.leaveServer();
    assertThat(hostKeys.kept).containsExactly("other ssh-rsa AAAA", "git.example.com ssh-rsa BBBB");

    hostKeys.follow(repository);
    hostKeys.follow(
        new AddonSetGitRepository(
            repository.url(), "repo", new SecretKeyRef("a", "b"), "git.example.com ssh-rsa CCCC"));
    hostKeys.leaveServer();
    assertThat(hostKeys.kept).containsExactly("other ssh-rsa AAAA");
  }
}
