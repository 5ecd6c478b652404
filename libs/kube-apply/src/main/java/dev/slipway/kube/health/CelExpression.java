package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.CacheBuilder;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelException;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationResult;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.NullValue;
import dev.cel.extensions.CelOptionalLibrary;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A user's boolean CEL expression over a Kubernetes object. */
public final class CelExpression {
  private static final int MAX_LOOP_STEPS = 10_000;
  private static final int LARGEST_REGEX = 1000;
  private static final List<String> SECTIONS = List.of("metadata", "spec", "status", "data");
  private static final Cel CEL = environment();

  /** Many Applications carry the same few expressions. */
  private static final Map<String, CelExpression> COMPILED =
      CacheBuilder.newBuilder().maximumSize(1000).<String, CelExpression>build().asMap();

  /** Why an expression does not compile, or has no answer for an object. */
  public static final class Fault extends RuntimeException {
    Fault(String message) {
      super(message);
    }
  }

  private final CelRuntime.Program program;

  private CelExpression(CelRuntime.Program program) {
    this.program = program;
  }

  /**
   * Compiles the text.
   *
   * @throws Fault if it is not CEL, names what does not exist, or cannot be true or false
   */
  public static CelExpression of(String text) {
    return COMPILED.computeIfAbsent(text, CelExpression::compile);
  }

  /** The variables that an expression sees of an object. */
  static Map<String, Object> variablesOf(JsonNode object) {
    Map<String, Object> self = fieldsOf(object);
    Map<String, Object> variables = new HashMap<>(Map.of("self", self));
    variables.put("apiVersion", object.path("apiVersion").asText());
    variables.put("kind", object.path("kind").asText());
    SECTIONS.forEach(name -> variables.put(name, self.getOrDefault(name, Map.of())));
    return variables;
  }

  /** Throws a {@link Fault} if there is no answer. */
  boolean holdsFor(Map<String, Object> variables) {
    CelBudget budget = new CelBudget();
    try {
      Object answer = program.trace(variables, budget);
      budget.check();
      if (answer instanceof Boolean holds) {
        return holds;
      }
      throw new Fault("its value is neither true nor false");
    } catch (CelEvaluationException e) {
      budget.check();
      throw new Fault(String.valueOf(e.getMessage()).replaceFirst("^evaluation error.*?: ", ""));
    }
  }

  private static CelExpression compile(String text) {
    CelValidationResult result = CEL.compile(text);
    if (result.hasError()) {
      CelIssue issue = result.getErrors().get(0);
      int column = issue.getSourceLocation().getColumn();
      throw new Fault(issue.getMessage() + (column < 0 ? "" : ", at column " + (column + 1)));
    }
    try {
      return new CelExpression(CEL.createProgram(result.getAst()));
    } catch (CelException e) {
      throw new Fault(String.valueOf(e.getMessage()));
    }
  }

  private static Cel environment() {
    var builder =
        CelFactory.standardCelBuilder()
            .setOptions(
                CelOptions.current()
                    .enableHeterogeneousNumericComparisons(true)
                    .comprehensionMaxIterations(MAX_LOOP_STEPS)
                    .maxRegexProgramSize(LARGEST_REGEX)
                    .build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addCompilerLibraries(CelOptionalLibrary.INSTANCE)
            .addRuntimeLibraries(CelOptionalLibrary.INSTANCE)
            .setResultType(SimpleType.BOOL)
            .addVar("apiVersion", SimpleType.STRING)
            .addVar("kind", SimpleType.STRING)
            .addVar("self", MapType.create(SimpleType.STRING, SimpleType.DYN));
    SECTIONS.forEach(name -> builder.addVar(name, SimpleType.DYN));
    return builder.build();
  }

  private static Map<String, Object> fieldsOf(JsonNode object) {
    Map<String, Object> fields = new LinkedHashMap<>();
    object.forEachEntry((name, value) -> fields.put(name, valueOf(value)));
    return fields;
  }

  private static Object valueOf(JsonNode node) {
    return switch (node.getNodeType()) {
      case OBJECT -> fieldsOf(node);
      case ARRAY -> node.valueStream().map(CelExpression::valueOf).toList();
      case BOOLEAN -> node.booleanValue();
      case NUMBER ->
          node.isIntegralNumber() ? (Object) node.longValue() : (Object) node.doubleValue();
      case STRING -> node.textValue();
      default -> NullValue.NULL_VALUE;
    };
  }
}
