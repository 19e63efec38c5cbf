//! Instruction sets derived from TableGen records: model, encoder and decoder.
