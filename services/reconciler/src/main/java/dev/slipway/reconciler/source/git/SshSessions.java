package dev.slipway.reconciler.source.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.reconciler.source.SourceSecret;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import org.apache.sshd.common.NamedResource;
import org.apache.sshd.common.config.keys.FilePasswordProvider;
import org.apache.sshd.common.util.security.SecurityUtils;
import org.eclipse.jgit.transport.sshd.SshdSessionFactory;
import org.eclipse.jgit.transport.sshd.SshdSessionFactoryBuilder;

/** SSH sessions that know one Secret, and nothing of this machine's keys, agent or settings. */
final class SshSessions {
  private SshSessions() {}

  /** JGit wants a home folder, though nothing is read from it. */
  static SshdSessionFactory sessions(SourceSecret secret, File home) {
    Iterable<KeyPair> identity = identity(secret);
    KnownHosts knownHosts = KnownHosts.of(secret);
    return new SshdSessionFactoryBuilder()
        .setHomeDirectory(home)
        .setSshDirectory(home)
        .setConfigStoreFactory((folder, file, user) -> null)
        .setConnectorFactory(null)
        .setPreferredAuthentications("publickey")
        .setDefaultKeysProvider(folder -> identity)
        .setServerKeyDatabase((folder, sshFolder) -> knownHosts)
        .build(null);
  }

  private static Iterable<KeyPair> identity(SourceSecret secret) {
    Iterable<KeyPair> keys;
    try {
      keys =
          SecurityUtils.loadKeyPairIdentities(
              null,
              NamedResource.ofName("identity"),
              new ByteArrayInputStream(secret.get("identity").getBytes(UTF_8)),
              secret.find("password").map(FilePasswordProvider::of).orElse(null));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      keys = null;
    }
    if (keys == null) {
      throw secret.fault(
          "has no private key under identity, or lacks its passphrase under password");
    }
    return keys;
  }
}
