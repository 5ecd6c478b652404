package dev.slipway.cli.command;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** The {@code [KIND [NAME]]} of a command that also works without them. */
public final class OptionalResource {
  @Parameters(
      index = "0",
      arity = "0..1",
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

  public Optional<ResourceArgument> given() {
    return Optional.ofNullable(first).map(kind -> kind.followedBy(second));
  }
}
