package dev.slipway.cli.local;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.prometheus.PrometheusServer;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "env",
    description = "Print the addresses, the token and the logins as export lines.",
    footer = "%nExample:%n  eval \"$(slipway env)\"")
public final class EnvCommand implements Callable<Integer> {
  enum Format {
    SHELL,
    JSON,
    YAML
  }

  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Mixin private FolderOption dir = new FolderOption();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "shell (the default), json or yaml.")
  private Format format = Format.SHELL;

  @Override
  public Integer call() throws JsonProcessingException {
    LocalFolder folder = dir.folder();
    FolderSettings settings = folder.existingSettings();
    Map<String, String> variables = new LinkedHashMap<>();
    variables.put("SLIPWAY_URL", settings.url("gateway").toString());
    variables.put("SLIPWAY_TOKEN", settings.token());
    variables.put("SLIPWAY_KAFKA", settings.address("kafka"));
    variables.put("SLIPWAY_PROMETHEUS", settings.url("prometheus").toString());
    variables.put(
        "SLIPWAY_MANAGEMENT_KUBECONFIG", folder.managementKubeconfig(settings).toString());
    // A folder that 0.1.0 still runs has no logins, and its servers want none.
    if (Files.exists(KafkaUser.PUBLISHER.fileIn(folder.path()))) {
      String publisher = KafkaUser.PUBLISHER.fileIn(folder.path()).toString();
      variables.put("SLIPWAY_KAFKA_CONFIG", publisher);
      variables.put("KCAT_CONFIG", publisher);
      variables.put(
          "SLIPWAY_KAFKA_READER_CONFIG", KafkaUser.READER.fileIn(folder.path()).toString());
      settings
          .prometheusPassword()
          .map(password -> PrometheusServer.USER + ":" + password)
          .ifPresent(login -> variables.put("SLIPWAY_PROMETHEUS_LOGIN", login));
    }

    spec.commandLine().getOut().println(render(variables).stripTrailing());
    if (!folder.isRunning()) {
      spec.commandLine().getErr().println("Slipway is not running in " + folder.path());
    }
    return ExitCode.OK;
  }

  private String render(Map<String, String> variables) throws JsonProcessingException {
    return switch (format) {
      case SHELL ->
          variables.entrySet().stream()
              .map(entry -> "export " + entry.getKey() + "=" + ShellQuoting.quote(entry.getValue()))
              .collect(Collectors.joining("\n"));
      case JSON -> new JsonMapper().writerWithDefaultPrettyPrinter().writeValueAsString(variables);
      case YAML ->
          YAMLMapper.builder()
              .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
              .disable(YAMLGenerator.Feature.SPLIT_LINES)
              .build()
              .writeValueAsString(variables);
    };
  }
}
