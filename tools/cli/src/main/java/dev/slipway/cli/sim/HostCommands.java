package dev.slipway.cli.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.terminal.TextTable;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code slipway sim hosts}, {@code break} and {@code mend}. */
final class HostCommands {
  private HostCommands() {}

  @Command(
      name = "hosts",
      description = "List the simulated hosts and their faults.",
      footer = "%nExample:%n  slipway sim hosts -o json")
  static final class Hosts extends SimulatorCommand {
    @Mixin private FormatOption output = new FormatOption();

    @Override
    List<String> run() throws InterruptedException {
      JsonNode hosts = send("GET", "/hosts", "");
      OutputFormat format = output.format();
      return format == null ? table(hosts) : format.write(hosts).lines().toList();
    }
  }

  @Command(
      name = "break",
      description = "Give a simulated host a fault.",
      footer = "%nExample:%n  slipway sim break host-3 hang")
  static final class Break extends SimulatorCommand {
    @Parameters(index = "0", paramLabel = "HOST", description = "As host-1.")
    private String host = "";

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "FAULT",
        description =
            "power (the default), hang, etcd, kubelet, fallback, boot, reply, address, dhcp, registry or provisioning.")
    private String fault = "power";

    @Override
    List<String> run() throws InterruptedException {
      return table(List.of(send("POST", route(host) + "/break/" + segment(fault), "")));
    }
  }

  @Command(
      name = "mend",
      description = "End all faults of a simulated host, and its own delays.",
      footer = "%nExample:%n  slipway sim mend host-3")
  static final class Mend extends SimulatorCommand {
    @Parameters(index = "0", paramLabel = "HOST", description = "As host-1.")
    private String host = "";

    @Override
    List<String> run() throws InterruptedException {
      return table(List.of(send("POST", route(host) + "/mend", "")));
    }
  }

  static String route(String host) {
    return "/hosts/" + segment(host);
  }

  private static String segment(String word) {
    return URLEncoder.encode(word, UTF_8);
  }

  private static List<String> table(Iterable<JsonNode> hosts) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("NAME", "ADDRESS", "POWER", "RUNNING", "CLUSTER", "HOSTNAME", "FAULTS"));
    for (JsonNode host : hosts) {
      rows.add(
          List.of(
              host.path("name").asText(),
              host.path("address").asText(),
              host.path("poweredOn").asBoolean() ? "on" : "off",
              host.path("running").asText(),
              host.path("cluster").asText("-"),
              host.path("hostname").asText("-"),
              host.path("faults").valueStream().map(JsonNode::asText).collect(joining(","))));
    }
    return TextTable.of(rows);
  }
}
