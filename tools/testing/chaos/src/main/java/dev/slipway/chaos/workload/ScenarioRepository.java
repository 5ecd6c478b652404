package dev.slipway.chaos.workload;

import static java.util.stream.Collectors.joining;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.ProgramRunner;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.servers.PrivateFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A git repository of one file, for the Application and the namespace of the same name. */
record ScenarioRepository(ChaosUser user, String name) {

  /** Makes the repository, and returns its Application. */
  String create(String moreSpec) {
    PrivateFiles.createFolder(folder());
    git().run("init", "--quiet");
    return ChaosUser.template(
        "git-application.yaml", Map.of("NAME", name, "URL", folder().toUri(), "MORE", moreSpec));
  }

  /** Returns the commit's id. */
  String commit(String manifests, List<ApplyRef> objects) {
    PrivateFiles.write(folder().resolve("objects.yaml"), manifests);
    git().run("add", "--all");
    git().run("commit", "--quiet", "--allow-empty", "--message=Change " + name);
    String revision = git().run("rev-parse", "HEAD").strip();
    user.journal().add(new UserEvent.Committed(revision, objects));
    return revision;
  }

  String commitConfigMaps(List<String> names) {
    return commit(
        names.stream()
            .map(
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: b}}\n"
                    ::formatted)
            .collect(joining("---\n")),
        names.stream().map(this::configMap).toList());
  }

  ApplyRef configMap(String object) {
    return ApplyRef.of("ConfigMap", null, name, object);
  }

  private Path folder() {
    return user.site().folder().resolve("repositories").resolve(name);
  }

  private ProgramRunner git() {
    return new ProgramRunner(
        List.of(
            "git",
            "-C",
            folder().toString(),
            "-c",
            "user.name=Chaos",
            "-c",
            "user.email=chaos@example.com"),
        Map.of("GIT_CONFIG_GLOBAL", "/dev/null"));
  }
}
