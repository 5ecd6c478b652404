package dev.slipway.gateway.rest;

import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The query parameters of a route that returns a list in pages. */
public class PageQuery {
  @Parameter(description = "The most items on a page.", schema = @Schema(type = SchemaType.INTEGER))
  @RestQuery
  @Nullable String limit;

  @Parameter(description = "As the page before gave it.")
  @RestQuery("continue")
  @Nullable String cursor;

  int size(int fallback, int max) {
    return (int) QueryParameters.number("limit", limit, fallback, max);
  }

  /** For a list that is newest first: the page starts below this sequence number. */
  long belowSequence() {
    return QueryParameters.number("continue", cursor, Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
