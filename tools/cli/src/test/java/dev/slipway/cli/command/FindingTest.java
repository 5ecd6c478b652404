package dev.slipway.cli.command;

import static dev.slipway.cli.command.ScriptedGateway.LAB;
import static dev.slipway.cli.command.ScriptedGateway.LABS;
import static dev.slipway.cli.command.ScriptedGateway.SYNCED;
import static dev.slipway.cli.command.ScriptedGateway.added;
import static dev.slipway.cli.command.ScriptedGateway.events;
import static dev.slipway.cli.command.ScriptedGateway.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpHandler;
import dev.slipway.cli.Slipway;
import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.read.CompleteCommand;
import dev.slipway.cli.command.read.DescribeCommand;
import dev.slipway.cli.command.read.EventsCommand;
import dev.slipway.cli.command.read.GetCommand;
import dev.slipway.cli.command.read.ResultsCommand;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Page;
import dev.slipway.model.event.ResourceEvent;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.ObjectReport;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** What someone on call types to find a fault: {@code get}, {@code events} and the Tab key. */
@Timeout(30)
class FindingTest {
  private static final Resource READY = Samples.lab(1, Samples.ready(1));
  private static final Resource WEB =
      in(
          "shop",
          Samples.resource("Application", "web", "u2", 1, Samples.waiting(1, "web crashes")));
  private static final Resource OTHER_WEB =
      in("team", Samples.resource("Application", "web", "u3", 1, Samples.waiting(1, "no image")));

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();

  @Test
  void whatNeedsAttentionAnywhereIsATableForEachKindThatHasAny() {
    Kinds.ALL.forEach(kind -> gateway.on("GET /" + kind.plural() + "?notReady=true", page()));
    assertThat(get("-A --not-ready"))
        .isEqualTo(
            new Ran(0, "", "No resource in any namespace that you may read needs attention.\n"));

    gateway.on("GET /externalclusters?notReady=true", page(suspended()));
    gateway.on("GET /applications?notReady=true", page(WEB, OTHER_WEB));

    assertThat(get("all -A --not-ready").out().lines())
        .map(line -> line.replaceAll(" +", " ").replaceAll(" \\d+[dhms]\\w*", ""))
        .containsExactly(
            "NAMESPACE NAME READY PHASE KUBERNETES AGE WAITING FOR",
            "default externalcluster/lab no Suspended - It is suspended",
            "",
            "NAMESPACE NAME READY PHASE CLUSTER SYNC HEALTH REVISION AGE WAITING FOR",
            "shop application/web no Connecting - - - - web crashes",
            "team application/web no Connecting - - - - no image");
  }

  @Test
  void aMissingNameFailsTheCommandAndTheOthersArePrinted() {
    gateway.on("GET " + LAB, json(200, READY));

    Ran ran = get("ec absent lab -o name");

    assertThat(ran.out()).isEqualTo("externalcluster.slipway.dev/lab\n");
    assertThat(ran.err()).contains("absent").hasLineCount(1);
    assertThat(ran.exitCode()).isEqualTo(1);
    assertThat(get("app/absent " + ran.out().strip() + " -o name").out()).isEqualTo(ran.out());
  }

  @Test
  void aTemplateIsAboutOneResourceOrTheItemsAndEndsAsWritten() {
    gateway.on("GET " + LAB, json(200, READY));
    gateway.on("GET " + LABS, page(READY));
    gateway.on("GET /namespaces/default/applications", page(WEB));

    assertThat(get("ec/lab -o jsonpath={.status.phase}").out()).isEqualTo("Ready");
    assertThat(get("ec,apps -o jsonpath={.items[*].metadata.name}").out()).isEqualTo("lab web");
    assertThat(get("ec -o jsonpath={.items[1]}"))
        .isEqualTo(
            new Ran(1, "", "slipway: jsonpath: the index 1 is out of bounds in a list of 1\n"));
  }

  @Test
  void aWideTableSaysWhyAndSinceWhen() {
    gateway.on("GET " + LABS, page(READY));

    assertThat(get("ec -o wide").out()).contains("REASON", "Reachable", Samples.THEN.toString());
  }

  @Test
  void aWatchTellsNamespacesApartAndDoesNotCallWhatRecoveredGone() throws InterruptedException {
    gateway.on(
        "GET /applications?notReady=true&watch=true",
        events(
            added(WEB),
            added(OTHER_WEB),
            SYNCED,
            new WatchEvent(
                WatchEvent.Type.DELETED,
                in("team", Samples.resource("Application", "web", "u3", 1, Samples.ready(1)))),
            new WatchEvent(WatchEvent.Type.DELETED, WEB)));

    List<String> lines = follow(GetCommand::new, "apps -A --not-ready -w", "Cleared");

    assertThat(lines)
        .map(line -> String.join(" ", List.of(line.split(" +", -1)).subList(0, 4)))
        .containsExactly(
            "NAMESPACE NAME READY PHASE",
            "shop web no Connecting",
            "team web no Connecting",
            "team web yes Ready",
            "shop web - Cleared");
  }

  @Test
  void eventsComeNewestLastAndAnOutageLosesAndRepeatsNone() throws InterruptedException {
    gateway.on("GET /events?limit=201", page(event(2, "u1"), event(1, "u1")));
    gateway.on(
        "GET /events?after=2",
        ScriptedGateway.text(503, "starting"),
        page(event(4, "u1"), event(3, "u1")));

    assertThat(follow(EventsCommand::new, "-A --watch", "number 4"))
        .containsExactly(
            "TIME                  NAMESPACE  RESOURCE             TYPE    REASON  MESSAGE",
            "2026-03-01T10:00:01Z  default    externalcluster/lab  Failed  Down    number 1",
            "2026-03-01T10:00:02Z  default    externalcluster/lab  Failed  Down    number 2",
            "2026-03-01T10:00:03Z  default    externalcluster/lab  Failed  Down    number 3",
            "2026-03-01T10:00:04Z  default    externalcluster/lab  Failed  Down    number 4");
  }

  @Test
  void eventsSayWhenThereAreOlderOnes() {
    gateway.on("GET /namespaces/default/events?limit=2", page(event(2, "u1"), event(1, "u1")));

    assertThat(gateway.run(EventsCommand::new, "--limit", "1", "-o", "jsonpath={..message}"))
        .isEqualTo(new Ran(0, "number 2", "There are older events; raise --limit to see them.\n"));
  }

  @Test
  void describeShowsTheEventsOfThisVeryResource() {
    gateway.on("GET " + LAB, json(200, READY));
    gateway.on("GET " + LAB + "/results?limit=3", page());
    gateway.on(
        "GET /namespaces/default/events?kind=ExternalCluster&name=lab&limit=10",
        page(event(2, "u1"), event(1, "of-an-earlier-lab")));

    assertThat(gateway.run(DescribeCommand::new, "ec/lab").out())
        .endsWith("Failed  Down    number 2\n")
        .doesNotContain("number 1");
  }

  @Test
  void describeAsksForTheObjectsOfAnApplicationThatIsNotReady() {
    String web = "GET /namespaces/shop/applications/web";
    gateway.on(web, json(200, WEB));
    gateway.on(web + "/results?limit=3", page());
    gateway.on(web + "/objects", json(200, ObjectReport.ofFault("the cluster is silent")));

    assertThat(gateway.run(DescribeCommand::new, "app/web", "-n", "shop").out())
        .contains("the cluster is silent");
  }

  @Test
  void aHintWorksInTheResourcesNamespace() {
    gateway.on("GET /namespaces/shop/applications/web/results?limit=1", page());

    assertThat(gateway.run(ResultsCommand::new, "app/web", "-n", "shop").err())
        .contains("`slipway describe application web -n shop`");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'describe -n shop app '|web worker",
        "get --namespace=shop -o yaml apps web w|worker",
        "sync -n shop app/wo|app/worker",
        "get hosts,machinep|hosts,machinepools",
        "get al|all",
        "'describe -n shop app web '|''",
        "'describe machine '|''",
        "get apps -n sh|shop"
      })
  void kindsNamesAndNamespacesAreCompleted(String line, String offered) {
    gateway.on(
        "GET /namespaces/shop/applications",
        page(
            WEB,
            Samples.resource("Application", "worker", "u", 1, Samples.ready(1)),
            Samples.resource("Application", "w*", "u", 1, Samples.ready(1))));
    gateway.on(
        "GET /whoami", json(200, Map.of("grants", List.of(Grant.of(Role.VIEWER, "shop", "team")))));
    gateway.on("GET /clusters?limit=1000", page());
    gateway.on("GET /externalclusters?limit=1000", page());
    CommandLine root = Slipway.commandLine();
    root.getSubcommands()
        .get(CompleteCommand.NAME)
        .<BaseCommand>getCommand()
        .in(gateway.shell(new ByteArrayOutputStream()));

    assertThat(root.execute(CompleteCommand.NAME, "--", "slipway " + line)).isZero();
    assertThat(gateway.out.toString(UTF_8).lines().collect(joining(" "))).isEqualTo(offered);
  }

  private Ran get(String arguments) {
    return gateway.run(GetCommand::new, arguments.split(" ", -1));
  }

  private List<String> follow(Supplier<BaseCommand> command, String arguments, String last)
      throws InterruptedException {
    Thread running = new Thread(() -> gateway.run(command, arguments.split(" ", -1)));
    running.start();
    await().until(() -> gateway.out.toString(UTF_8).contains(last));
    running.interrupt();
    running.join();
    return gateway.out.toString(UTF_8).lines().toList();
  }

  private static HttpHandler page(Object... items) {
    return json(200, new Page<>(List.of(items), null));
  }

  private static ResourceEvent event(int number, String uid) {
    return new ResourceEvent(
        number,
        Samples.THEN.plusSeconds(number),
        "ExternalCluster",
        "default",
        "lab",
        uid,
        ResourceEvent.Type.FAILED,
        "Down",
        "number " + number);
  }

  private static Resource in(String namespace, Resource resource) {
    return new Resource(
        resource.apiVersion(),
        resource.kind(),
        resource.metadata().withNamespace(namespace),
        resource.spec(),
        resource.status());
  }

  private static Resource suspended() {
    Condition suspended =
        new Condition(
            "Suspended", Condition.Truth.TRUE, "Suspended", "It is suspended", null, Samples.THEN);
    return Samples.lab(
        2, new Status(1, "Suspended", List.of(suspended), null, List.of(), Json.object()));
  }
}
