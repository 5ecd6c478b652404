package dev.slipway.cli.command.access;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.kinds.KindAliases;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "audit",
    description = "List who changed what, and how each change came in, newest first.",
    footer = "%nExamples:%n  slipway audit cluster edge%n  slipway audit -A --who token:shop/ci")
public final class AuditCommand extends ListingCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = ResourceArgument.LABEL,
      completionCandidates = ArgumentConverters.KindNames.class,
      description = "Only this kind, which may also be secret or token.")
  private @Nullable String kind;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "Only this name.")
  private @Nullable String name;

  @Option(names = "--who", paramLabel = "CALLER", description = "Only what this caller did.")
  private @Nullable String who;

  @Option(names = "--limit", paramLabel = "N", description = "How many entries. Default: 50.")
  private int limit = 50;

  @Override
  protected int run() {
    if (limit < 1) {
      throw new UsageFailure("--limit must be at least 1");
    }
    ApiPath route = routeTo("audit");
    if (kind != null) {
      // Secrets and tokens are no kinds of resource, so the gateway judges the word.
      String[] parts = kind.split("/", 2);
      if (parts.length == 2 && name != null) {
        throw new UsageFailure("give KIND NAME or KIND/NAME, and only one resource");
      }
      route = route.with("kind", KindAliases.find(parts[0]).map(Kind::name).orElse(parts[0]));
      String only = parts.length == 2 ? parts[1] : name;
      route = only == null ? route : route.with("name", only);
    }
    route = who == null ? route : route.with("who", who);
    return print(
        gateway().first(limit, route),
        List.of("TIME", "WHO", "DOOR", "ACTION", "RESOURCE", "DETAIL"),
        this::row,
        "The audit trail has no such entry");
  }

  private List<String> row(JsonNode item) {
    AuditEntry entry = Json.read(item, AuditEntry.class);
    return List.of(
        entry.time().truncatedTo(ChronoUnit.SECONDS).toString(),
        entry.who(),
        entry.door(),
        entry.action(),
        label(new ResourceKey(entry.kind(), entry.namespace(), entry.name())),
        requireNonNullElse(entry.detail(), ""));
  }
}
