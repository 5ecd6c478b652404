package dev.slipway.cli.command;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A command about one resource, which is given as {@code KIND NAME}. */
public abstract class ResourceCommand extends ClientCommand {
  public static final String KIND_HELP = "The kind, in any case, singular or plural.";

  @Parameters(
      index = "0",
      paramLabel = "KIND",
      completionCandidates = ArgumentConverters.KindNames.class,
      converter = ArgumentConverters.ToKind.class,
      description = KIND_HELP)
  private @Nullable Kind<?, ?> kind;

  @Parameters(
      index = "1",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "The resource's name.")
  private String name = "";

  protected ResourceKey key() {
    return requireNonNull(kind).key(namespace, name);
  }

  protected ApiPath route() {
    return ApiPath.of(requireNonNull(kind), namespace).at(name);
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
