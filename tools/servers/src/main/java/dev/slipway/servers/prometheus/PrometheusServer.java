package dev.slipway.servers.prometheus;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.net.URI;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;

/**
 * A Prometheus that keeps a week of samples, or 1 GB.
 *
 * @param configuration the text of {@code prometheus.yml}
 * @param password that of {@link #USER}, which every route then wants
 */
public record PrometheusServer(
    Toolchain toolchain, Path folder, int port, String configuration, Optional<String> password)
    implements Server {
  public static final String USER = "slipway";

  private static final String CONFIGURATION_FILE = "prometheus.yml";
  private static final String WEB_FILE = "web.yml";

  /** The least that bcrypt allows. The password is random, so more would only cost time. */
  private static final int BCRYPT_COST = 4;

  /** Where its API and pages are served. */
  public URI url() {
    return URI.create("http://127.0.0.1:" + port);
  }

  @Override
  public String name() {
    return "prometheus";
  }

  @Override
  public Launch launch() {
    List<String> command =
        new ArrayList<>(
            List.of(
                toolchain.find(Tool.PROMETHEUS).toString(),
                "--config.file=" + CONFIGURATION_FILE,
                "--storage.tsdb.path=data",
                "--storage.tsdb.retention.time=7d",
                "--storage.tsdb.retention.size=1GB",
                "--web.listen-address=127.0.0.1:" + port,
                "--web.external-url=" + url()));
    if (password.isPresent()) {
      command.add("--web.config.file=" + WEB_FILE);
    }
    return Launch.of(command, folder).withRevision(configuration + password.orElse(""));
  }

  @Override
  public void prepare(ProcessFolder processes) {
    PrivateFiles.write(folder.resolve(CONFIGURATION_FILE), configuration);
    if (password.isPresent()) {
      byte[] salt = new byte[16];
      new SecureRandom().nextBytes(salt);
      String hash = OpenBSDBCrypt.generate(password.get().toCharArray(), salt, BCRYPT_COST);
      PrivateFiles.write(
          folder.resolve(WEB_FILE), "basic_auth_users: {%s: \"%s\"}\n".formatted(USER, hash));
    }
  }

  @Override
  public boolean answers() {
    URI ready = url().resolve("/-/ready");
    return password.isPresent() ? Probes.http(ready, USER, password.get()) : Probes.http(ready);
  }

  @Override
  public String toString() {
    return "PrometheusServer[" + url() + "]";
  }
}
