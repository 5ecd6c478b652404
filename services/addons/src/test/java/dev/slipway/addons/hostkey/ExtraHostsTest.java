package dev.slipway.addons.hostkey;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.kinds.addon.AddonSetGitRepository;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExtraHostsTest {
  private final Trust trust = new Trust();
  private final AddonSetGitRepository repository =
      new AddonSetGitRepository(
          "git@git.example.com:acme/gitops.git", "repo", new SecretKeyRef("a", "b"), null);

  @Test
  void addsOnlyTheKeyTypesThatNeitherTheChartNorTheSpecHas() {
    trust.pinned =
        List.of(
            "git.example.com ssh-rsa AAAA",
            "git.example.com ssh-ed25519 BBBB",
            "git.example.com ecdsa-sha2-nistp256 CCCC");
    ObjectNode values =
        AddonSetValues.read(
            "configs: {ssh: {extraHosts: 'git.example.com,alias ssh-rsa AAAA mine'}}");

    new ExtraHosts(trust, List.of())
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
    trust.kept = List.of("other ssh-rsa AAAA", "git.example.com ssh-rsa BBBB");
    trust.follow(repository);
    assertThat(trust.pinned).containsExactly("git.example.com ssh-rsa BBBB");

    trust.offered = List.of("git.example.com ssh-rsa BBBB", "git.example.com ssh-ed25519 CCCC");
    assertThat(trust.changed()).isFalse();
    trust.offered = List.of("git.example.com ssh-ed25519 CCCC");
    assertThat(trust.changed()).isTrue();
  }

  @Test
  void keepsAnInheritedKeyWhenItsRepositoryGoesButNotOnceTheSpecHasReplacedIt() {
    trust.kept = List.of("other ssh-rsa AAAA", "git.example.com ssh-rsa BBBB");
    trust.follow(repository);
    trust.leaveServer();
    assertThat(trust.kept).containsExactly("other ssh-rsa AAAA", "git.example.com ssh-rsa BBBB");

    trust.follow(repository);
    trust.follow(
        new AddonSetGitRepository(
            repository.url(), "repo", new SecretKeyRef("a", "b"), "git.example.com ssh-rsa CCCC"));
    trust.leaveServer();
    assertThat(trust.kept).containsExactly("other ssh-rsa AAAA");
  }
}
