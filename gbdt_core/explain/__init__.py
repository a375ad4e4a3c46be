"""The numbers and sentences that pages, reports and exercises all show. Text here is plain."""
