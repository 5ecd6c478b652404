package dev.slipway.addons.hostkey;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.addon.AddonSetGitRepository.Server;
import dev.slipway.process.ResolvedHosts;
import java.io.IOException;
import java.security.PublicKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.sshd.client.SshClient;
import org.apache.sshd.client.config.hosts.HostConfigEntryResolver;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.kex.KexProposalOption;
import org.apache.sshd.common.keyprovider.KeyIdentityProvider;
import org.apache.sshd.common.signature.BuiltinSignatures;
import org.apache.sshd.core.CoreModuleProperties;

/**
 * Does what ssh-keyscan does: one key exchange for each type of key that a server has, and no
 * login.
 */
final class SshKeyScan {
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final List<BuiltinSignatures> SIGNATURES =
      List.of(
          BuiltinSignatures.ed25519,
          BuiltinSignatures.nistp256,
          BuiltinSignatures.nistp384,
          BuiltinSignatures.nistp521,
          BuiltinSignatures.rsaSHA512,
          BuiltinSignatures.rsaSHA256);

  private record Exchange(PublicKey key, List<String> offered) {}

  private SshKeyScan() {}

  /**
   * Lines of a known_hosts file, sorted. It throws unless every type that the server offers was
   * read.
   */
  static List<String> of(Server server) throws IOException {
    ResolvedHosts.requireAllowed(
        "ssh://" + (server.host().contains(":") ? "[" + server.host() + "]" : server.host()));
    try (SshClient client = SshClient.setUpDefaultClient()) {
      // Ignore the service's own ~/.ssh.
      client.setHostConfigEntryResolver(HostConfigEntryResolver.EMPTY);
      client.setKeyIdentityProvider(KeyIdentityProvider.EMPTY_KEYS_PROVIDER);
      CoreModuleProperties.NIO_WORKERS.set(client, 1);
      client.start();
      List<String> lines = new ArrayList<>();
      List<BuiltinSignatures> rest = SIGNATURES;
      while (!rest.isEmpty()) {
        Exchange exchange = exchange(client, server, rest);
        lines.add(server.knownAs() + " " + PublicKeyEntry.toString(exchange.key()));
        String type = KeyUtils.getKeyType(exchange.key());
        List<BuiltinSignatures> others =
            rest.stream()
                .filter(
                    signature -> !KeyUtils.getCanonicalKeyType(signature.getName()).equals(type))
                .toList();
        if (others.size() == rest.size()) {
          throw new IOException("it sent a key of a type that was not asked for");
        }
        rest =
            others.stream()
                .filter(signature -> exchange.offered().contains(signature.getName()))
                .toList();
      }
      return lines.stream().sorted().toList();
    }
  }

  private static Exchange exchange(
      SshClient client, Server server, List<BuiltinSignatures> signatures) throws IOException {
    CompletableFuture<Exchange> seen = new CompletableFuture<>();
    client.setSignatureFactories(new ArrayList<>(signatures));
    // This is called once the server has proved that it holds the key.
    client.setServerKeyVerifier(
        (session, address, key) -> {
          String offered =
              session.getServerKexProposals().getOrDefault(KexProposalOption.SERVERKEYS, "");
          seen.complete(new Exchange(key, List.of(offered.split(",", -1))));
          return true;
        });
    try (ClientSession session =
        client.connect("git", server.host(), server.port()).verify(LIMIT).getSession()) {
      session.addCloseFutureListener(
          closed ->
              seen.completeExceptionally(
                  new IOException("it ended the connection before the key exchange did")));
      return seen.get(LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (TimeoutException e) {
      throw new IOException("it did not answer as an SSH server within " + Durations.format(LIMIT));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the service is stopping");
    }
  }
}
