"""Bills of materials for an assembly shop."""
