package dev.slipway.helm.generated;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * How a value came about that looks generated only for its salt. It lasts as long as its inputs do.
 */
public sealed interface Derivation
    permits PasswordHashes.Bcrypt, Ciphertexts.Aes, Derivation.Unknown {
  List<String> inputs();

  Derivation withInputs(UnaryOperator<String> change);

  /** Whether a value may have come from these inputs. */
  boolean gives(String value);

  /** A value for these inputs, in place of one that was drawn for others. */
  String inPlaceOf(String drawn);

  /** What may be encrypted, but from inputs that were not found. */
  record Unknown() implements Derivation {
    @Override
    public List<String> inputs() {
      return List.of();
    }

    @Override
    public Derivation withInputs(UnaryOperator<String> change) {
      return this;
    }

    @Override
    public boolean gives(String value) {
      return true;
    }

    @Override
    public String inPlaceOf(String drawn) {
      return drawn;
    }
  }
}
