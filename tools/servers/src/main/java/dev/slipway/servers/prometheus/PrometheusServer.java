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
import java.util.List;

/**
 * A Prometheus that keeps a week of samples, or 1 GB.
 *
 * @param configuration the text of {@code prometheus.yml}
 */
public record PrometheusServer(Toolchain toolchain, Path folder, int port, String configuration)
    implements Server {
  private static final String CONFIGURATION_FILE = "prometheus.yml";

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
        List.of(
            toolchain.find(Tool.PROMETHEUS).toString(),
            "--config.file=" + CONFIGURATION_FILE,
            "--storage.tsdb.path=data",
            "--storage.tsdb.retention.time=7d",
            "--storage.tsdb.retention.size=1GB",
            "--web.listen-address=127.0.0.1:" + port,
            "--web.external-url=" + url());
    return Launch.of(command, folder).atRevision(configuration);
  }

  @Override
  public void prepare(ProcessFolder processes) {
    PrivateFiles.write(folder.resolve(CONFIGURATION_FILE), configuration);
  }

  @Override
  public boolean answers() {
    return Probes.http(url().resolve("/-/ready"));
  }
}
