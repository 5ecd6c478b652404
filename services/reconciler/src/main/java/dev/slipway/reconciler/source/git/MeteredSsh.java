package dev.slipway.reconciler.source.git;

import dev.slipway.process.ResolvedHosts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jgit.errors.TransportException;
import org.eclipse.jgit.transport.CredentialsProvider;
import org.eclipse.jgit.transport.RemoteSession;
import org.eclipse.jgit.transport.RemoteSession2;
import org.eclipse.jgit.transport.SshSessionFactory;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.sshd.SshdSession;
import org.eclipse.jgit.transport.sshd.SshdSessionFactory;
import org.eclipse.jgit.util.FS;

/** Passes what an SSH server sends through the meter of the fetch. */
final class MeteredSsh extends SshSessionFactory {
  private final SshdSessionFactory sessions;
  private final FetchMeter meter;

  MeteredSsh(SshdSessionFactory sessions, FetchMeter meter) {
    this.sessions = sessions;
    this.meter = meter;
    meter.closeAtEnd(sessions);
  }

  @Override
  public String getType() {
    return sessions.getType();
  }

  @Override
  public RemoteSession getSession(URIish uri, CredentialsProvider credentials, FS fs, int millis)
      throws TransportException {
    try {
      ResolvedHosts.requireAllowed(uri.toString());
    } catch (IOException refused) {
      throw new TransportException(uri, refused.getMessage());
    }
    SshdSession session = sessions.getSession(uri, credentials, fs, millis);
    // Both the meter and JGit disconnect it, and it fails if they do so at once.
    AtomicBoolean open = new AtomicBoolean(true);
    RemoteSession metered =
        new RemoteSession2() {
          @Override
          public Process exec(String command, int seconds) throws IOException {
            return exec(command, Map.of(), seconds);
          }

          @Override
          public Process exec(String command, Map<String, String> environment, int seconds)
              throws IOException {
            return new Command(session.exec(command, environment, seconds));
          }

          @Override
          public void disconnect() {
            if (open.getAndSet(false)) {
              session.disconnect();
            }
          }
        };
    meter.closeAtEnd(metered::disconnect);
    return metered;
  }

  private final class Command extends Process {
    private final Process remote;

    Command(Process remote) {
      this.remote = remote;
    }

    @Override
    public InputStream getInputStream() {
      return meter.received(remote.getInputStream());
    }

    @Override
    public InputStream getErrorStream() {
      return meter.messages(remote.getErrorStream());
    }

    @Override
    public OutputStream getOutputStream() {
      return remote.getOutputStream();
    }

    @Override
    public int waitFor() throws InterruptedException {
      return remote.waitFor();
    }

    @Override
    public int exitValue() {
      return remote.exitValue();
    }

    @Override
    public void destroy() {
      remote.destroy();
    }
  }
}
