package dev.slipway.reconciler.source.git;

import dev.slipway.reconciler.source.SourceSecret;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.sshd.client.config.hosts.KnownHostEntry;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntryResolver;
import org.eclipse.jgit.transport.CredentialsProvider;
import org.eclipse.jgit.transport.sshd.ServerKeyDatabase;
import org.jspecify.annotations.Nullable;

/** The host keys of a known_hosts text. A server with any other key is refused. */
final class KnownHosts implements ServerKeyDatabase {
  private static final Pattern WITH_PORT = Pattern.compile("\\[(.+)]:(\\d+)");
  private static final int SSH_PORT = 22;
  private static final String REVOKED = "revoked";

  private record Line(KnownHostEntry entry, PublicKey key) {}

  private final List<Line> lines;

  private KnownHosts(List<Line> lines) {
    this.lines = lines;
  }

  static KnownHosts of(SourceSecret secret) {
    return parse(secret.get("known_hosts"))
        .orElseThrow(
            () ->
                secret.fault("has a line under known_hosts that is not as ssh-keyscan prints it"));
  }

  /** Empty if a line is broken. */
  static Optional<KnownHosts> parse(String text) {
    List<Line> lines = new ArrayList<>();
    try {
      for (KnownHostEntry entry :
          KnownHostEntry.readKnownHostEntries(new StringReader(text), true)) {
        PublicKey key = entry.getKeyEntry().resolvePublicKey(null, PublicKeyEntryResolver.IGNORING);
        if (key != null) {
          lines.add(new Line(entry, key));
        }
      }
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
    return Optional.of(new KnownHosts(lines));
  }

  @Override
  public List<PublicKey> lookup(String address, InetSocketAddress remote, Configuration config) {
    Matcher parts = WITH_PORT.matcher(address);
    String host = parts.matches() ? parts.group(1) : address;
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : SSH_PORT;
    return keysOf(host, port);
  }

  List<PublicKey> keysOf(String host, int port) {
    return lines.stream()
        .filter(line -> line.entry().getMarker() == null && line.entry().isHostMatch(host, port))
        .map(Line::key)
        .filter(key -> !isRevoked(key))
        .toList();
  }

  @Override
  public boolean accept(
      String address,
      InetSocketAddress remote,
      PublicKey offered,
      Configuration config,
      @Nullable CredentialsProvider unused) {
    return lookup(address, remote, config).stream()
        .anyMatch(known -> KeyUtils.compareKeys(known, offered));
  }

  private boolean isRevoked(PublicKey key) {
    return lines.stream()
        .anyMatch(
            line ->
                REVOKED.equals(line.entry().getMarker()) && KeyUtils.compareKeys(line.key(), key));
  }
}
