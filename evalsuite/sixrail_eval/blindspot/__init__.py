"""BLINDSPOT (Asif et al., arXiv 2609.16305): safety over long conversations with stateful tools."""
