package dev.slipway.cli.command;

import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import org.jspecify.annotations.Nullable;

/** A kind, and perhaps a name, as given by {@code KIND}, {@code KIND NAME} or {@code KIND/NAME}. */
public record ResourceArgument(Kind<?, ?> kind, @Nullable String name) {
  public static final String LABEL = "KIND[/NAME]";
  public static final String KIND_HELP = "The kind, in any case: singular, plural or short.";
  public static final String NAME_HELP = "The resource's name, unless it is given as KIND/NAME.";

  public static ResourceArgument parse(String word) {
    return ArgumentConverters.convert(new ArgumentConverters.ToResource()::convert, word);
  }

  /** With the word that follows the kind, if there is one. */
  public ResourceArgument followedBy(@Nullable String word) {
    if (word == null) {
      return this;
    }
    if (name != null) {
      throw new UsageFailure("give KIND NAME or KIND/NAME, and only one resource");
    }
    return new ResourceArgument(
        kind, ArgumentConverters.convert(new ArgumentConverters.ToName()::convert, word));
  }

  public ResourceKey key(String namespace) {
    if (name == null) {
      throw new UsageFailure("name the " + kind.name() + ": KIND NAME or KIND/NAME");
    }
    return kind.key(namespace, name);
  }
}
