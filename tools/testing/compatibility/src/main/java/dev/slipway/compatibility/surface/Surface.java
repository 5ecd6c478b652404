package dev.slipway.compatibility.surface;

import dev.slipway.cli.Slipway;
import dev.slipway.compatibility.Product;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.AsyncApi;
import dev.slipway.model.schema.Schemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Each thing that has a baseline. */
public enum Surface {
  SCHEMAS,
  ROUTES,
  TOPICS,

  COMMANDS,
  SETTINGS,
  MIGRATIONS;

  public static List<Element> describeAll(Product product) throws IOException {
    List<Element> surfaces = new ArrayList<>();
    for (Surface surface : values()) {
      surfaces.add(surface.describe(product));
    }
    return surfaces;
  }

  public Element describe(Product product) throws IOException {
    return Element.named(name().toLowerCase(Locale.ROOT)).holding(parts(product));
  }

  private Stream<Element> parts(Product product) throws IOException {
    return switch (this) {
      case SCHEMAS ->
          Kinds.WRITTEN_BY_USERS.stream()
              .map(kind -> SchemaReader.standalone(kind.name(), Schemas.forEditors(kind)));
      case ROUTES -> Routes.of(product.openApi());
      case TOPICS -> Channels.of(AsyncApi.of(Topics.DEFAULT));

      case COMMANDS -> Stream.of(Commands.of(Slipway.commandLine()));
      case SETTINGS -> Settings.of(product).stream();
      case MIGRATIONS -> Migrations.of(product.ownFiles(".sql"));
    };
  }
}
