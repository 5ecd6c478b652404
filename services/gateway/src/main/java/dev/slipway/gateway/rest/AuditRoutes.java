package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Page;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes that read the audit trail. */
@Path("/api/v1")
public class AuditRoutes {
  /** The query parameters that choose entries. */
  public static class AuditQuery {
    @Parameter(description = "Only entries about this kind.")
    @RestQuery
    @Nullable String kind;

    @Parameter(description = "Only entries about this name.")
    @RestQuery
    @Nullable String name;

    @Parameter(description = "Only entries of this caller.")
    @RestQuery
    @Nullable String who;
  }

  private final SpecStore specs;

  AuditRoutes(SpecStore specs) {
    this.specs = specs;
  }

  @GET
  @Path("namespaces/{namespace}/audit")
  @RequiresRole(Role.ADMIN)
  @Operation(summary = "List who changed what in a namespace, newest first")
  public Page<AuditEntry> audit(
      String namespace, @BeanParam AuditQuery query, @BeanParam PageQuery page) {
    return read(ResourceNames.namespace(namespace), query, page);
  }

  @GET
  @Path("audit")
  @Operation(summary = "List who changed what anywhere, newest first")
  public Page<AuditEntry> auditAll(@BeanParam AuditQuery query, @BeanParam PageQuery page) {
    return read(null, query, page);
  }

  private Page<AuditEntry> read(@Nullable String namespace, AuditQuery query, PageQuery page) {
    Map<AuditTrail.Column, String> filters = new EnumMap<>(AuditTrail.Column.class);
    Optional.ofNullable(namespace).ifPresent(it -> filters.put(AuditTrail.Column.NAMESPACE, it));
    Optional.ofNullable(query.kind)
        .ifPresent(it -> filters.put(AuditTrail.Column.KIND, kindNamed(it)));
    Optional.ofNullable(query.name).ifPresent(it -> filters.put(AuditTrail.Column.NAME, it));
    Optional.ofNullable(query.who).ifPresent(it -> filters.put(AuditTrail.Column.WHO, it));
    if (filters.values().stream().flatMapToInt(String::chars).anyMatch(Character::isISOControl)) {
      throw Refusal.badRequest("name, who: must hold no control character");
    }
    long before = page.belowSequence();
    int size = page.size(100, 1000);
    return specs.transact(catalog -> AuditTrail.page(catalog, filters, before, size));
  }

  private static String kindNamed(String word) {
    return Stream.of("Secret", "Session", "Token")
        .filter(kind -> word.equalsIgnoreCase(kind) || word.equalsIgnoreCase(kind + "s"))
        .findFirst()
        .orElseGet(() -> ResourceNames.kind(word).name());
  }
}
