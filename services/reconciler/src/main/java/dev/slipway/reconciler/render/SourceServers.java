package dev.slipway.reconciler.render;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.chart.ChartRepositories;
import dev.slipway.reconciler.source.git.GitRepositories;
import dev.slipway.reconciler.source.web.WebSources;
import java.nio.file.Path;

/** The clients and caches for every kind of server that a source can name. */
record SourceServers(GitRepositories git, ChartRepositories charts, WebSources web)
    implements AutoCloseable {
  static SourceServers of(SourceSettings settings, ManagementCluster management) {
    Path work = settings.workDir();
    boolean files = settings.allowFileSources();
    GitRepositories git =
        new GitRepositories(work.resolve("git"), files, management, settings.reads());
    return new SourceServers(
        git,
        new ChartRepositories(
            work.resolve("source-charts"), files, management, settings.programs()),
        new WebSources(git, management, settings.reads(), settings.limits()));
  }

  @Override
  public void close() {
    web.close();
    charts.close();
    git.close();
  }
}
