package dev.slipway.reconciler.source.git;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.chart.Login;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.source.SourceSecretName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.jgit.errors.TooLargeObjectInPackException;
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
record GitServer(
    URIish address,
    @Nullable SourceSecretName secret,
    ManagementCluster management,
    ReadLimits limits) {

  // The local HEAD stays unborn this way, which makes JGit ask for the remote's on every fetch.
  private static final List<RefSpec> BRANCHES_AND_TAGS =
      List.of(
          new RefSpec("+refs/heads/*:refs/remote/heads/*"),
          new RefSpec("+refs/tags/*:refs/remote/tags/*"));

  /** Brings every branch and tag, and returns the server's refs. */
  Map<String, ObjectId> fetchInto(MeteredRepository store) throws IOException {
    try (FetchMeter meter = store.beginFetch(limits)) {
      try {
        return fetch(store, meter);
      } catch (IOException | RuntimeException e) {
        meter.check();
        if (Stream.iterate((Throwable) e, Objects::nonNull, Throwable::getCause)
            .anyMatch(TooLargeObjectInPackException.class::isInstance)) {
          throw limits.passed(Limit.GIT_OBJECT_BYTES, "a file");
        }
        throw e;
      }
    }
  }

  private Map<String, ObjectId> fetch(Repository store, FetchMeter meter) throws IOException {
    try (Transport transport = Transport.open(store, address)) {
      logIn(transport, store, meter);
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

  private void logIn(Transport transport, Repository store, FetchMeter meter) {
    if (transport instanceof SshTransport ssh) {
      SshdSessionFactory sessions =
          SshSessions.sessions(requireNonNull(secret).read(management), store.getDirectory());
      ssh.setSshSessionFactory(new MeteredSsh(sessions, meter));
      // For the handshake. After it, the meter's shorter timeout fires first and names the limit.
      ssh.setTimeout(limits.asInt(Limit.GIT_SILENCE_TIME) / 1000 + 2);
    } else if (transport instanceof TransportHttp http) {
      Login login =
          secret == null ? Login.NONE : secret.read(management).login(http.getURI().toString());
      HttpTransportSetup.configure(http, login, meter);
    }
  }
}
