/** What a sync or a deletion would do, told without doing it. */
@NullMarked
package dev.slipway.reconciler.preview;

import org.jspecify.annotations.NullMarked;
