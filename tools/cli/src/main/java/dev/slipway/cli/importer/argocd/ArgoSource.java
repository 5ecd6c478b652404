package dev.slipway.cli.importer.argocd;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Exclusion;
import java.util.List;

/**
 * One source of an Argo CD Application, converted.
 *
 * @param source an Application's {@code source}
 * @param objects those that the import could see
 * @param fullyRead whether there are no others
 */
record ArgoSource(
    ObjectNode source, List<DeclaredObject> objects, boolean fullyRead, List<Exclusion> exclude) {
  static ArgoSource unread(String type, ObjectNode fields) {
    return new ArgoSource(Json.object().set(type, fields), List.of(), false, List.of());
  }
}
