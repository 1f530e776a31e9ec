"""The thesis's deformable templates (chapter 5), on arrays."""
