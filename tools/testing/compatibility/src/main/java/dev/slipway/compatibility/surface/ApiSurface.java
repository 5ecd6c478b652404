package dev.slipway.compatibility.surface;

import dev.slipway.cli.Slipway;
import dev.slipway.compatibility.product.BuiltProduct;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.AsyncApi;
import dev.slipway.model.schema.Schemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The public interfaces that have a baseline. */
public enum ApiSurface {
  SCHEMAS,
  ROUTES,
  TOPICS,

  COMMANDS,
  SETTINGS,
  MIGRATIONS;

  public static List<ApiElement> describeAll(BuiltProduct product) throws IOException {
    List<ApiElement> surfaces = new ArrayList<>();
    for (ApiSurface surface : values()) {
      surfaces.add(surface.describe(product));
    }
    return surfaces;
  }

  public ApiElement describe(BuiltProduct product) throws IOException {
    return ApiElement.named(name().toLowerCase(Locale.ROOT)).withParts(parts(product));
  }

  private Stream<ApiElement> parts(BuiltProduct product) throws IOException {
    return switch (this) {
      case SCHEMAS ->
          Kinds.WRITTEN_BY_USERS.stream()
              .map(kind -> SchemaReader.standalone(kind.name(), Schemas.forEditors(kind)));
      case ROUTES -> RouteSurface.of(product.openApi());
      case TOPICS -> TopicSurface.of(AsyncApi.of(Topics.DEFAULT));

      case COMMANDS -> Stream.of(CommandSurface.of(Slipway.commandLine()));
      case SETTINGS -> SettingSurface.of(product).stream();
      case MIGRATIONS -> MigrationSurface.of(product.ownFiles(".sql"));
    };
  }
}
