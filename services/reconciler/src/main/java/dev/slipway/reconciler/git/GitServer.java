package dev.slipway.reconciler.git;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.reconciler.remote.SecretName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.RefSpec;
import org.eclipse.jgit.transport.SshTransport;
import org.eclipse.jgit.transport.TagOpt;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.sshd.SshdSessionFactory;
import org.jspecify.annotations.Nullable;

/** A remote repository. Its Secret is read for each fetch, so new credentials need no restart. */
record GitServer(URIish address, @Nullable SecretName secret, ManagementCluster management) {
  private static final int SILENCE_LIMIT_SECONDS = 60;

  // The local HEAD stays unborn this way, which makes JGit ask for the remote's on every fetch.
  private static final List<RefSpec> BRANCHES_AND_TAGS =
      List.of(
          new RefSpec("+refs/heads/*:refs/remote/heads/*"),
          new RefSpec("+refs/tags/*:refs/remote/tags/*"));

  /** Brings every branch and tag, and returns the server's refs. */
  Map<String, ObjectId> fetchInto(Repository store) throws IOException {
    Transport transport = Transport.open(store, address);
    // The sessions are closed last, since the transport uses them.
    try (SshdSessionFactory unused = logIn(transport, store);
        transport) {
      transport.setTimeout(SILENCE_LIMIT_SECONDS);
      transport.setTagOpt(TagOpt.NO_TAGS);
      transport.setRemoveDeletedRefs(true);
      return transport
          .fetch(NullProgressMonitor.INSTANCE, BRANCHES_AND_TAGS)
          .getAdvertisedRefs()
          .stream()
          .filter(ref -> ref.getObjectId() != null)
          .collect(toMap(Ref::getName, Ref::getObjectId));
    }
  }

  private @Nullable SshdSessionFactory logIn(Transport transport, Repository store) {
    if (transport instanceof SshTransport ssh) {
      SshdSessionFactory sessions =
          SshAccess.sessions(requireNonNull(secret).read(management), store.getDirectory());
      ssh.setSshSessionFactory(sessions);
      return sessions;
    }
    if (transport instanceof TransportHttp http && secret != null) {
      HttpAccess.configure(http, secret.read(management).login(http.getURI().toString()));
    }
    return null;
  }
}
