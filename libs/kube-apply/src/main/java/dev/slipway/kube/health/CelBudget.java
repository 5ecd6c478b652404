package dev.slipway.kube.health;

import dev.cel.common.ast.CelExpr;
import dev.cel.common.values.CelByteString;
import dev.cel.runtime.CelEvaluationListener;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Limits the size of what one evaluation builds. CEL's own limit counts loop steps, and a few dozen
 * of those can double a text until no memory is left.
 */
final class CelBudget implements CelEvaluationListener {
  private static final long LIMIT = 5_000_000;

  private long spent;

  @Override
  public void callback(CelExpr expression, Object value) {
    switch (expression.getKind()) {
      case CALL, LIST, MAP -> spend(value);
      default -> check();
    }
  }

  /** CEL's logical operators swallow errors, so the end of an evaluation checks again. */
  void check() {
    if (spent > LIMIT) {
      throw new CelExpression.Fault("it builds more than " + LIMIT + " characters and elements");
    }
  }

  private void spend(@Nullable Object value) {
    spent++;
    if (value instanceof String text) {
      spent += text.length();
    } else if (value instanceof CelByteString bytes) {
      spent += bytes.size();
    } else if (value instanceof Collection<?> elements) {
      elements.forEach(this::spend);
    } else if (value instanceof Map<?, ?> fields) {
      spend(fields.keySet());
      spend(fields.values());
    } else if (value instanceof Optional<?> maybe) {
      maybe.ifPresent(this::spend);
    }
    check();
  }
}
