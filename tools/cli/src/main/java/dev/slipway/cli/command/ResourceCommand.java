package dev.slipway.cli.command;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A command about one resource, which is given as {@code KIND NAME} or {@code KIND/NAME}. */
public abstract class ResourceCommand extends ClientCommand {
  @Parameters(
      index = "0",
      paramLabel = ResourceArgument.LABEL,
      completionCandidates = ArgumentConverters.KindNames.class,
      converter = ArgumentConverters.ToResource.class,
      description = ResourceArgument.KIND_HELP)
  private @Nullable ResourceArgument first;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      description = ResourceArgument.NAME_HELP)
  private @Nullable String second;

  /** The word after {@code KIND} or {@code KIND/NAME}. */
  protected final @Nullable String secondWord() {
    return second;
  }

  /** The second word, unless the command has another use for it. */
  protected @Nullable String nameWord() {
    return second;
  }

  protected ResourceKey key() {
    return requireNonNull(first).followedBy(nameWord()).key(namespace);
  }

  protected ApiPath route() {
    return ApiPath.listing(key()).at(key().name());
  }

  protected String label() {
    return label(key());
  }

  protected Resource fetch() {
    return Json.read(gateway().get(route()), Resource.class);
  }

  /** This resource's part of an answer, which may list its children too. */
  protected Accepted.Item itemIn(Accepted accepted) {
    return accepted.items().stream()
        .filter(item -> item.key().equals(key()))
        .findFirst()
        .orElseThrow(() -> new CommandFailure("the gateway's answer does not mention " + label()));
  }
}
