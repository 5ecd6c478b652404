/** The checks that a request passes before it is stored, and the answers that it gets. */
@NullMarked
package dev.slipway.model.admission;

import org.jspecify.annotations.NullMarked;
